"""A task's life: made, corrected, merged, settled and deleted."""

from dataclasses import replace

import pandas as pd
import pytest

from analytics import audit, labelling
from analytics.evaluation.scores import ClassScores
from analytics.labelling import agreement, disagreements
from analytics.labelling.session import LabellingSession
from analytics.sides.record import Seed, Side, Sides
from analytics.training import predictions
from analytics.training.record import Predictions
from cypher import labels
from cypher.errors import FlocklensError
from cypher.labels import audits, editing, tasks, voting
from cypher.output.spreadsheet import as_csv
from cypher.project.state import Rule
from cypher.results import ledger
from ingest import loader
from ingest.label_files import import_labels
from tests.cards import CARD
from tests.samples import command, user, write_lines

CLASSES = ["yuong", "old", "ancient"]


@pytest.fixture
def project(graph, tmp_path):
    loader.load(graph.project, [write_lines(tmp_path / "users", map(user, range(1, 9)))])
    tasks.define(graph.project, "age", CLASSES, "How old?")
    return graph.project


def predict(graph):
    """As a saved model does, which knows the classes by their first names."""
    card = replace(CARD, task="age", classes=CLASSES, per_class=dict.fromkeys(CLASSES, ClassScores(1, 1)))
    sides = Sides("age", card.id, [Side(name, [Seed(f"#{name}")], 1, 0, 1) for name in CLASSES], 0, 0)
    result = Predictions(**vars(card), sources=ledger.sources(graph, "data", "labels:age"), folder="", sides=sides)
    predictions.publish(graph, result, pd.DataFrame({"id": list("123"), "prediction": CLASSES, "confidence": 0.9}))


def test_all_follows_a_renamed_class_and_a_deleted_task_leaves_nothing(graph, project, tmp_path):
    (file := tmp_path / "age.csv").write_text("user_id,label\n1,yuong\n2,old\n3,ancient\n")
    import_labels(project, file, "age", "a")
    predict(graph)
    drawn = audit.draw(graph, "age", 8)
    voting.cast(graph, "age", "4", "a", "yuong", saw_scores=False)
    for names, message in (
        ({"old": "ancient"}, "merge them"),
        ({"old": "ancient", "ancient": "old"}, "stands for"),
        ({"old": ""}, "has labels"),
        ({"new": "x"}, "no class 'new'"),
        ({"old": "Unsure"}, "stands for no label"),
    ):
        with pytest.raises(FlocklensError, match=message):
            editing.edit(graph, "age", names)

    command("analytics", "task", "--task", "age", "--rename", "Yuong=young")
    assert ledger.read(graph, Predictions, "age").classes == ["young", "old", "ancient"]
    command("analytics", "task", "--task", "age", "--merge", "ancient=old")
    expected = {"1": "young", "2": "old", "3": "old"}
    for _ in range(2):
        record = ledger.read(graph, Predictions, "age")
        assert tasks.read(project, "age").classes == ["young", "old"]
        assert (graph.user_property("pred_age"), record.unfinished) == (expected, False)
        assert graph.user_property("label_age") == expected
        assert [(side.name, len(side.seeds)) for side in record.sides.sides] == [("young", 1), ("old", 2)]
        found = audit.assess(project, drawn)
        assert {name: row["prevalence"].share for name, row in found.classes.items()} == {"old": 0, "young": 1}
        # The old names come back with the old file and the old model.
        assert import_labels(project, file, "age", "a").unchanged == 3
        predict(graph)
    with pytest.raises(FlocklensError, match="stands for 'young'"):
        editing.edit(graph, "age", added=["yuong"])
    editing.separate(graph, "age", "ancient")
    assert editing.edit(graph, "age", {"young": "yuong"}).classes == CLASSES
    assert graph.user_property("label_age") == dict(zip("123", CLASSES, strict=True))

    (project.path / "models" / "age").mkdir(parents=True)
    assert "--yes" in command("analytics", "task", "--task", "age", "--delete", check=False).stderr
    command("analytics", "task", "--task", "age", "--delete", "--yes")
    assert tasks.names(project) == audits.listed(project) == labels.model_folders(project, "age") == []
    assert graph.user_property("label_age") == graph.user_property("pred_age") == {}
    command("analytics", "task", "--task", "age", "--question", "Again?", "--class", "young", "--class", "b")
    assert (tasks.read(project, "age").classes, labels.read(project, "age").votes) == (["young", "b"], {})
    assert audit.draw(graph, "age").id > drawn.id


@pytest.mark.parametrize("again", ["the grown file", "the download"])
def test_classes_separate_although_their_labels_were_imported_again(graph, project, tmp_path, again):
    given = dict(zip("123456", ["old", "ancient"] * 3, strict=True))
    text = "user_id,label\n" + "".join(f"{id},{label}\n" for id, label in given.items())
    (file := tmp_path / "age.csv").write_text(text)
    import_labels(project, file, "age", "a")
    editing.edit(graph, "age", {"ancient": "old"}, merge=True)
    if again == "the download":
        file.write_bytes(as_csv(*voting.table(graph, "age")) + b"7,,ancient,a,,,\r\n")
    else:
        file.write_text(text + "7,ancient\n")
    assert import_labels(project, file, "age", "a").classes == {"old": 7}
    editing.separate(graph, "age", "ancient")
    assert graph.user_property("label_age") == given | {"7": "ancient"}


def test_a_team_follows_each_other_and_settles_what_it_differs_on(graph, project, tmp_path):
    command("analytics", "agreement", "--task", "age", "--votes", "2")
    assert labels.read(project, "age").rule == Rule(votes=2)
    assert "has no labels yet" in command("analytics", "train", "--task", "age", check=False).stderr
    bob = LabellingSession("age", "Bob")
    bob.fill(graph)
    first, last = bob.waiting[0][0], bob.waiting[-1][0]
    for account in (last, "999"):  # which is not loaded
        voting.cast(graph, "age", account, "Alice", "old")
    bob.fill(graph)
    assert (bob.waiting[0][0], bob.waiting[1], len(bob.waiting)) == (first, (last, labelling.BEGUN), 8)
    bob.answer(graph, first, None)
    bob.answer(graph, last, "yuong")
    assert [(each.account, each.label) for each in disagreements.find(project, "age", "Carol")] == [(last, None)]

    voting.settle(graph, "age", last, "Bob", "yuong")
    number = voting.settle(graph, "age", last, "Carol", "old")
    (tmp_path / "all.csv").write_bytes(as_csv(*voting.table(graph, "age")))
    import_labels(project, tmp_path / "all.csv", "copy")
    for task in ("age", "copy"):
        (found,) = disagreements.find(project, task, "Alice")
        assert (found.votes, found.label, found.settled_by) == ({"Alice": "old", "Bob": "yuong"}, "old", "Carol")
    assert list(agreement.report(project, "age").annotators) == ["Alice", "Bob"]
    voting.withdraw(graph, number)
    assert graph.user_property("label_age") == {last: "yuong"}
    voting.settle(graph, "age", last, "Bob", "unsure")
    assert (graph.user_property("label_age"), last in labelling.queue(graph, "age", "Carol")) == ({}, False)
    with pytest.raises(FlocklensError, match="A name can't"):
        voting.cast(graph, "age", last, "settled by Carol", "old")

    voting.withdraw(graph, bob.done[-1].number)
    bob.fill(graph)
    assert bob.done == bob.skipped
    voting.cast(graph, "age", last, "Bob", "yuong")

    drawn = audit.draw(graph, "age", 8)
    for name, label in (("Alice", "old"), ("Bob", "yuong")):
        voting.cast(graph, "age", first, name, label, saw_scores=False)
    assert disagreements.find(project, "age", "Carol") == disagreements.find(project, "age", "Carol", drawn) == []
    assert [each.account for each in disagreements.find(project, "age", "Bob", drawn)] == [first]
    voting.settle(graph, "age", first, "Bob", "old", saw_scores=False)
    assert labels.read(project, "age", drawn.id).agreed() == {first: "old"}
    assert first not in labels.read(project, "age", "training").votes
