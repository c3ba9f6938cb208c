"""The downloaded labels hold everything, marked, and come back as they were."""

from analytics import audit
from cypher import labels
from cypher.labels import audits, voting
from cypher.output.spreadsheet import as_csv
from cypher.project import state
from ingest import loader
from ingest.label_files import import_labels
from tests.samples import user, write_lines


def download(graph, task):
    return [(id, label, who, purpose) for id, _, label, who, _, _, purpose in voting.table(graph, task)[1]]


def test_training_labels_audit_answers_and_test_answers_stay_apart_there_and_back(graph, tmp_path):
    project, file = graph.project, tmp_path / "labels.csv"
    loader.load(project, [write_lines(tmp_path / "users", map(user, range(1, 4)))])
    voting.cast(graph, "bot", "1", "Ann", "bot")
    voting.set_answer(graph, "bot", "3", "human")
    voting.cast(graph, "bot", "3", "Ann", "bot")
    first = audit.draw(graph, "bot", 3)
    voting.cast(graph, "bot", "1", "ann", "human", saw_scores=False)
    second = audit.draw(graph, "bot", 3)
    number = voting.cast(graph, "bot", "2", "Bob", "bot", saw_scores=False)
    expected = [
        ("1", "bot", "Ann", "training"),
        ("1", "human", "Ann", first.name),
        ("2", "bot", "Bob", first.name),
        ("2", "bot", "Bob", second.name),
        ("3", "human", "answer key", "training"),
        ("3", "bot", "Ann", "test question"),
    ]
    assert download(graph, "bot") == expected
    file.write_bytes(as_csv(*voting.table(graph, "bot")))
    revision = state.LABELS_REVISION.get(project, "bot")

    voting.withdraw(graph, number)
    for task in ("bot", "bot", "copy"):
        report = import_labels(project, file, task)
        assert (download(graph, task), report.undecided, report.rejects) == (expected, [], [])
        assert graph.user_property(f"label_{task}") == labels.read(project, task, "training").agreed() == {"1": "bot"}
    assert [audit.assess(project, each).labelled for each in audits.listed(project)] == [2, 1]
    assert state.LABELS_REVISION.get(project, "bot") == revision

    voting.cast(graph, "bot", "2", "Bob", "human", saw_scores=False)
    import_labels(project, file, "bot")
    assert labels.read(project, "bot", second.id).agreed() == {"2": "human"}


def test_an_answer_key_never_answers_an_audit(graph, tmp_path):
    loader.load(graph.project, [write_lines(tmp_path / "users", map(user, range(1, 4)))])
    drawn = audit.draw(graph, "bot", 3)
    (tmp_path / "key.csv").write_text("user_id,label\n1,bot\n")
    import_labels(graph.project, tmp_path / "key.csv", "bot", "answer key")
    assert labels.read(graph.project, "bot", drawn.id).votes == {}
    assert download(graph, "bot") == [("1", "bot", "answer key", "training")]
