"""Files that come back while an audit is open."""

import io

import pandas as pd
import pytest

from cypher import labels
from cypher.labels import audits, voting
from cypher.output.spreadsheet import as_csv
from cypher.project import state
from ingest import loader
from ingest.label_files import import_labels
from tests.samples import user, write_lines

EARLIER = "user_id,label,group\n1,bot,g\n2,bot,\n3,human,\n7,bot,\n"
TRAINING = {"1": "bot", "2": "bot", "3": "human", "7": "bot"}


def draw(graph, sample):
    details = audits.Draw(population=len(sample), cluster=None, seed=0, model=None)
    return audits.add(graph.project, "bot", len(sample), details, [(id, None) for id in sample]).id


@pytest.fixture
def bring(graph, tmp_path):
    """Imports a file as annotator a, who labelled 1, 2, 3 and 7 before audit 1 drew 1 to 5."""

    def bring(name, text):
        (tmp_path / name).write_text(text)
        import_labels(graph.project, tmp_path / name, "bot", "a")

    loader.load(graph.project, [write_lines(tmp_path / "users", map(user, range(1, 9)))])
    bring("earlier.csv", EARLIER)
    draw(graph, "12345")
    return bring


def agreed(graph, view):
    return labels.read(graph.project, "bot", view).agreed()


def test_labels_that_come_round_again_change_nothing(graph, bring):
    def standing():
        views = [labels.read(graph.project, "bot", view) for view in ("audits", "training", 1, 2)]
        return views, state.LABELS_REVISION.get(graph.project, "bot")

    stale = as_csv(*voting.table(graph, "bot")).decode()
    sheet = "user_id,label,group\n1,human,\n2,,\n3,,\n4,bot,h\n5,,\n"
    bring("sheet.csv", sheet)
    voting.cast(graph, "bot", "5", "b", "bot", saw_scores=True)
    draw(graph, "3468")
    before, fresh = standing(), as_csv(*voting.table(graph, "bot")).decode()
    saved = pd.read_csv(io.StringIO(fresh), dtype=str).iloc[::-1, ::-1].to_csv(sep=";", index=False)
    again = {"fresh": fresh, "stale": stale, "saved": saved, "earlier": EARLIER, "copy": EARLIER, "sheet": sheet}
    for name, text in again.items():
        bring(f"{name}.csv", text)
        assert standing() == before, name
    assert (agreed(graph, 1), agreed(graph, 2)) == ({"1": "human", "4": "bot"}, {})


def test_an_edit_of_the_download_changes_the_label_where_it_is(graph, bring):
    voting.cast(graph, "bot", "4", "a", "bot", saw_scores=False)
    text = (
        as_csv(*voting.table(graph, "bot"))
        .decode()
        .replace("user2,bot", "user2,human")
        .replace("user4,bot", "user4,human")
    )
    bring("edited.csv", text + "5,user5,bot,a,,,\n")
    assert (agreed(graph, 1), agreed(graph, "training")) == ({"4": "human"}, TRAINING | {"2": "human", "5": "bot"})


@pytest.mark.parametrize(
    ("text", "audited", "trained"),
    [
        ("user_id,screen_name,label\n1,,bot\n2,,human\n3,,\n4,,\n5,,\n", {"1": "bot", "2": "human"}, {}),
        ("screen_name,label,annotator\nuser1,bot,a\n", {"1": "bot"}, {}),
        ("user_id,label\n" + "".join(f"{id},bot\n" for id in "123457"), dict.fromkeys("12345", "bot"), {}),
        (EARLIER.replace("2,bot", "2,human") + "4,bot,\n", {"4": "bot"}, {"2": "human"}),
        ("id,pred_bot,label\n4,bot,bot\n", {}, {"4": "bot"}),
    ],
    ids=["the sheet", "part of it", "the whole sample", "an older table, edited", "beside scores"],
)
def test_what_counts_for_the_audit(graph, bring, text, audited, trained):
    bring("new.csv", text)
    assert (agreed(graph, 1), agreed(graph, "training")) == (audited, TRAINING | trained)
