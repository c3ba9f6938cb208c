from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics import audit, labelling
from cypher import labels
from cypher.errors import FlocklensError, Stopped
from cypher.labels import tasks, voting
from ingest import loader
from tests.samples import user, write_lines


@pytest.fixture
def project(graph, tmp_path):
    loader.load(graph.project, [write_lines(tmp_path / "users", map(user, range(1, 9)))])
    return graph.project


VOTES = st.tuples(st.sampled_from("12"), st.sampled_from("abc"), st.sampled_from(["x", "y", "unsure"]), st.booleans())


def test_the_graph_shows_the_majority_of_the_latest_labels_that_were_not_undone(graph, project):
    names = (f"task{number}" for number in range(1000))

    @settings(max_examples=15)
    @given(st.lists(VOTES, max_size=8))
    def check(votes):
        task, latest = next(names), {}
        for account, annotator, label, undone in votes:
            number = voting.cast(graph, task, account, annotator, label)
            if undone:
                voting.withdraw(graph, number)
            else:
                latest[account, annotator] = label
        cast = {id: [label for (of, _), label in latest.items() if of == id and label != "unsure"] for id in "12"}
        majority = {id: label for id, said in cast.items() for label in said if 2 * said.count(label) > len(said)}
        assert graph.user_property(f"label_{task}") == majority

    check()


def test_labels_given_at_once_and_during_a_long_job_are_all_kept(graph, project):
    votes = [(str(account), annotator) for account in range(1, 9) for annotator in "abc"]
    with project.lock(), ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda vote: voting.cast(graph, "bot", *vote, "human" if vote[1] == "a" else "bot"), votes))
    assert sum(map(len, labels.read(project, "bot").votes.values())) == len(votes)
    assert graph.user_property("label_bot") == dict.fromkeys("12345678", "bot")


def test_a_label_is_kept_while_the_graph_is_away_and_published_later(graph, project, monkeypatch):
    def away(*_):
        raise Stopped

    with monkeypatch.context() as patch:
        patch.setattr(graph, "set_on_users", away)
        voting.cast(graph, "bot", "1", "a", "bot")
    assert graph.user_property("label_bot") == {}
    labels.catch_up(graph)
    assert graph.user_property("label_bot") == {"1": "bot"}


def test_only_blind_labels_count_for_an_audit(graph, project):
    drawn = audit.draw(graph, "bot", 8)
    voting.cast(graph, "bot", "1", "a", "bot", saw_scores=True)
    voting.cast(graph, "bot", "2", "a", "bot", saw_scores=False)
    assert labels.read(project, "bot", drawn.id).agreed() == {"2": "bot"}
    assert labels.read(project, "bot", "training").agreed() == {"1": "bot"}
    assert set(labelling.audit_queue(project, drawn, "b")) == set("1345678")
    assert labelling.queue(graph, "bot", "b") == {}


def test_accounts_with_nothing_to_read_wait_until_no_other_is_left(graph, project):
    graph.write("MATCH (u:User {id: '1'}) SET u.has_profile = false, u.has_edges = true, u.conf_bot = 0.5")
    assert set(labelling.queue(graph, "bot", "a")) == set("2345678")
    assert set(labelling.queue(graph, "bot", "a", skipped="2345678")) == {"1"}


def test_the_queue_takes_ties_doubts_and_others_by_turns(graph, project):
    graph.set_on_users({id: {"conf_bot": sure} for id, sure in (("1", 0.99), ("2", 0.51), ("3", 0.6))})
    for account, annotator, label in (("4", "a", "bot"), ("4", "b", "human"), ("5", "a", "bot"), ("6", "c", "unsure")):
        voting.cast(graph, "bot", account, annotator, label)
    found = labelling.queue(graph, "bot", "c", skipped=["7"], seed=0)
    assert list(found.items())[:2] == [("4", "begun"), ("2", "uncertain")]
    assert (set(found), "varied" in found.values()) == (set("12348"), True)


@pytest.mark.parametrize(
    ("name", "classes", "question", "message"),
    [
        ("9lives", ["a", "b"], "?", "can't name a task"),
        ("tone", ["a", " A"], "?", "from 2 to 9"),
        ("tone", ["a", "Unsure"], "?", "stands for no label"),
        ("tone", ["a", "N/A"], "?", "stands for no label"),
        ("bot", ["yes", "no"], "?", "human, bot"),
        ("tone", ["a", "b"], " ", "question"),
    ],
)
def test_a_task_that_could_not_be_read_back_is_refused(local_project, name, classes, question, message):
    with pytest.raises(FlocklensError, match=message):
        tasks.define(local_project, name, classes, question)
