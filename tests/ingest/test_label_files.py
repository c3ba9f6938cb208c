import pandas as pd
import pytest

from cypher.errors import FlocklensError
from cypher.project import state
from ingest import loader
from ingest.label_files import import_labels
from ingest.options import Options
from tests.samples import command, nodes, user, write_lines


@pytest.fixture
def label(graph, tmp_path):
    loader.load(graph.project, [write_lines(tmp_path / "users", [user(1, "Ann"), user(2), user(3)])])

    def label(text, task="bot", annotator=None):
        (tmp_path / "labels.csv").write_text(text)
        return import_labels(graph.project, tmp_path / "labels.csv", task, annotator)

    return label


def shown(graph):
    return {id: account["label_bot"] for id, account in nodes(graph, "User").items() if "label_bot" in account}


@pytest.mark.parametrize(
    "text",
    [
        "user_id,label\n1,bot\n2,human\n",
        "\ufeffMy labels\r\n\r\n; User ID ;LABEL\r\n0;1; Bot \r\n;;\r\n1;2.0;HUMAN\r\n2;3;NA\r\n",
        "1\tbot\n2\thuman\n",
        "screen_name,bot\nANN,1\n@user2,0\n",
    ],
)
def test_tables_as_people_save_them(graph, label, text):
    report = label(text)
    assert (report.added, report.unmatched, report.rejects) == (2, [], [])
    assert shown(graph) == {"1": "bot", "2": "human"}


def test_two_spellings_of_one_class_are_one_class(label):
    assert label("user_id,label\n1,caf\u00e9\n2,CAFE\u0301\n", "drink").classes == {"café": 2}


def test_stances_as_the_field_writes_them(label):
    text = "user_id,label\n1,FAVOR\n2,AGAINST\n3,NONE\n4,None\n5,NA\n"
    assert label(text, "stance").classes == {"support": 1, "against": 1, "neutral": 2}
    assert label(text, "dam").classes == {"favor": 1, "against": 1, "none": 2}
    assert label("user_id,label\n1,bot\n2,None\n").blank == 1


def test_the_report_says_what_changed(graph, label):
    label("user_id,label\n1,bot\n2,bot\n3,bot\n")
    report = label("user_id,label\n1,bot\n2,human\n3,bot\n3,human\n4,bot\n1.2E+17,bot\n")
    assert (report.added, report.changed, report.removed, report.unchanged) == (1, 1, 1, 1)
    assert (report.undecided, report.unmatched) == (["3"], ["4"])
    assert [reject["line"] for reject in report.rejects] == [7]
    assert shown(graph) == {"1": "bot", "2": "human"}


def test_a_strict_majority_of_each_annotators_latest_decides(graph, label):
    label("user_id,label,annotator\n1,bot,a\n1,human,b\n")
    assert shown(graph) == {}
    label("user_id,label\n1,bot\n", annotator="c")
    assert shown(graph) == {"1": "bot"}
    label("user_id,label\n1,human\n", annotator="a")
    assert shown(graph) == {"1": "human"}
    with graph.project.database() as db:
        assert db.execute("SELECT count(*) FROM annotations").fetchone() == (4,)


def test_the_same_labels_again_change_nothing(graph, label):
    label("user_id,label,group\n1,bot,g\n@user2,bot,g\n")
    revision = state.LABELS_REVISION.get(graph.project, "bot")
    assert label("user_id,label,group\n1,bot,g\n@user2,bot,g\n").unchanged == 2
    assert state.LABELS_REVISION.get(graph.project, "bot") == revision


def test_a_label_applies_once_its_account_is_loaded(graph, label, tmp_path):
    assert label("user_id,label\n8,bot\n@late,human\n").unmatched == ["8", "@late"]
    loader.load(graph.project, [write_lines(tmp_path / "more", [user(8), user(9, "Late")])])
    assert shown(graph) == {"8": "bot", "9": "human"}


def test_a_label_by_handle_stays_with_its_account_when_another_takes_the_handle(graph, label, tmp_path):
    label("user_id,label\n@ann,bot\n")
    loader.load(graph.project, [write_lines(tmp_path / "more", [user(9, "Ann")])])
    assert shown(graph) == {"1": "bot"}
    report = label("user_id,label\n@ann,human\n2,human\n")
    assert ([reject["line"] for reject in report.rejects], shown(graph)) == ([2], {"1": "bot", "2": "human"})


@pytest.mark.parametrize(
    ("text", "task", "message"),
    [
        ("user_id,label\n1,bot\n", "Bot}) DELETE", "can't name a task"),
        ("who,what,why\n1,bot,x\n", "bot", "Found: who, what, why"),
        ("user_id,label,label\n1,bot,human\n", "bot", "two columns are named label"),
        ("user_id,label\n1,against\n2,left\n", "stance", "another --task name"),
        ("user_id,label\n1,neutral\n2,NONE\n", "stance", "--class none="),
        ("user_id,label\n1,human\n1.2E+17,bot\n1.3E+17,bot\n", "bot", "class bot"),
    ],
)
def test_refusals_name_the_cause(label, text, task, message):
    with pytest.raises(FlocklensError, match=message):
        label(text, task)


def test_another_scale_of_numbers_is_refused_until_its_meaning_is_given(graph, label, tmp_path):
    with pytest.raises(FlocklensError, match="--class"):
        label("id,label\nu1,1\nu2,4\nu3,2\n")
    import_labels(graph.project, tmp_path / "labels.csv", "bot", rename={"1": "human", "2": "unsure", "4": "bot"})
    assert shown(graph) == {"1": "human", "2": "bot"}


def test_a_workbook_with_its_own_column_names(graph, label, tmp_path):
    pd.DataFrame({"Who": [1, 2], "Verdict": ["Bot", "human"]}).to_excel(tmp_path / "labels.xlsx", startrow=2)
    import_labels(
        graph.project, tmp_path / "labels.xlsx", "bot", options=Options(columns={"id": "who", "label": "verdict"})
    )
    assert shown(graph) == {"1": "bot", "2": "human"}


def test_a_bare_list_labels_its_accounts_and_perhaps_all_others(graph, tmp_path):
    loader.load(graph.project, [write_lines(tmp_path / "users", [user(n) for n in range(1, 6)])])
    lists = {"bare": "1\nUser2\n@user3\n99\n", "table": "name,screen_name\nA,user1\nB,user2\nC,user3\n"}
    for task, text in lists.items():
        (tmp_path / task).write_text(text)
        command("ingest", "labels", tmp_path / task, "--task", task, "--all", "Troll")
        assert graph.user_property(f"label_{task}") == dict.fromkeys("123", "troll")
    command("ingest", "labels", tmp_path / "bare", "--task", "bot", "--all", "bot", "--others", "human")
    assert graph.user_property("label_bot") == dict.fromkeys("123", "bot") | dict.fromkeys("45", "human")
    for text, options, cause in (
        ("1\n1.44072E+18\n", ("--all", "a", "--others", "b"), "Line 2"),
        ("98\n", ("--all", "a", "--others", "b"), "No account in the list"),
        ("user_id,label\n1,x\n", ("--all", "a"), "labels of its own"),
        ("1\n2\n", (), "--all CLASS"),
    ):
        (tmp_path / "list").write_text(text)
        assert cause in command("ingest", "labels", tmp_path / "list", "--task", "t", *options, check=False).stderr
