"""What a key or a click stores: once, under one name, and for the task that was on the screen."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from analytics.labelling import agreement
from analytics.labelling.session import LabellingSession
from cypher import labels
from cypher.errors import FlocklensError
from cypher.labels import editing, tasks, voting
from cypher.labels.votes import ANSWER_KEY, Annotation, Labels
from cypher.project import Project, state
from cypher.project.state import Rule
from ingest import loader
from tests.samples import user, write_lines


@pytest.fixture
def project(graph, tmp_path):
    loader.load(graph.project, [write_lines(tmp_path / "users", map(user, range(1, 9)))])
    tasks.define(graph.project, "age", ["young", "old"], "How old?")
    return graph.project


def test_a_key_that_fires_twice_at_once_answers_one_account_once(graph, project):
    sitting = LabellingSession("age", "Ann")
    sitting.fill(graph)
    first, second = (account for account, _ in sitting.waiting[:2])
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: sitting.answer(graph, first, "old"), range(2)))
    assert [click.account for click in voting.clicks(project, "age", "Ann")] == [first]
    assert ([answer.account for answer in sitting.done], sitting.waiting[0][0]) == ([first], second)


def test_a_double_click_outside_the_queue_is_stored_once(graph, project):
    task = tasks.read(project, "age")
    for settles in (False, True):
        numbers = [voting.answer(graph, task, "1", "Ann", "old", settles=settles) for _ in range(2)]
        assert numbers[0] and numbers[1] is None


def test_an_answer_for_a_deleted_task_reaches_no_other_of_its_name(graph, project):
    sitting = LabellingSession("age", "Ann")
    sitting.fill(graph)
    editing.delete(graph, "age")
    tasks.define(project, "age", ["young", "old"], "How old is the account itself?")
    with pytest.raises(FlocklensError, match="deleted"):
        sitting.answer(graph, sitting.waiting[0][0], "old")
    assert labels.read(project, "age").votes == {}


def test_names_that_differ_only_in_case_are_one_annotator(graph, project):
    for name, label in (("Ann", "old"), ("ann", "young"), ("ANN", "young")):
        voting.cast(graph, "age", "1", name, label)
    found = labels.read(project, "age")
    assert (found.cast("1"), found.wants("1", "aNN")) == ({"Ann": "young"}, False)
    assert list(agreement.report(project, "age").annotators) == ["Ann"]
    assert len(voting.clicks(project, "age", "ann")) == 3
    labels.set_rule(project, "age", Rule(left_out=("ann",)))
    assert labels.read(project, "age").agreed() == {}
    with pytest.raises(FlocklensError, match="A name can't"):
        voting.cast(graph, "age", "1", "Answer Key", "old")


def test_an_upgrade_outdates_only_the_tasks_whose_votes_count_differently(tmp_path):
    project = Project(tmp_path)
    for task, other in (("same", "Bob"), ("spelt", "ann"), ("tested", ANSWER_KEY)):
        with project.database() as db:
            labels.store(db, task, [Annotation("1", "Ann", "x"), Annotation("1", other, "y")], "file")
    labels.outdate_recounted(project)
    assert state.LABELS_REVISION.names(project) == ["spelt", "tested"]


@pytest.mark.parametrize(
    ("words", "label"),
    [
        ([(ANSWER_KEY, "old"), ("a", "young")], None),
        ([(ANSWER_KEY, "old"), ("a", "old")], None),
        ([("a", "old"), (ANSWER_KEY, "old"), ("b", "young"), ("c", "young"), ("a", "old")], "old"),
        ([("a", "young"), (ANSWER_KEY, "old")], None),
    ],
    ids=["a wrong answer", "a right answer", "an earlier label stays", "unless the key contradicts it"],
)
def test_answers_to_a_test_question_are_no_votes(words, label):
    found = Labels()
    for word in words:
        found.add([Annotation("1", *word)])
    assert found.label("1") == label
