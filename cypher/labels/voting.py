"""Labels that are given one at a time. Each is stored in the project before it is written to the graph."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from sqlite3 import Connection
from typing import NamedTuple, TypeVar

from cypher import labels
from cypher.errors import FlocklensError
from cypher.graph import Graph, accounts
from cypher.labels import audits, tasks
from cypher.labels.audits import Audit
from cypher.labels.tasks import TaskDefinition
from cypher.labels.votes import ANSWER_KEY, SETTLED_BY, Annotation, folded, is_voter
from cypher.output.spreadsheet import kept_whole
from cypher.project import Project, state

SOURCE = "dashboard"
COLUMNS = ("user_id", "screen_name", "label", "annotator", "group", "split")  # an import recognises `table` by these
PURPOSE = "counts_for"  # the last column of `table`
T = TypeVar("T")


class Click(NamedTuple):
    number: int  # the argument for `withdraw`
    account: str
    at: str


def cast(graph: Graph, task: str, account: str, annotator: str, label: str, saw_scores: bool = True) -> int:
    """Store a label or `UNSURE`, and return the number that `withdraw` takes.

    A label that was given with scores in sight never counts for an audit.
    """
    return _store(graph, task, account, _name(annotator), label, saw_scores)


def settle(graph: Graph, task: str, account: str, annotator: str, label: str, saw_scores: bool = True) -> int:
    """Like `cast`, but this overrides the votes and any earlier settlement. `UNSURE` leaves no label."""
    return _store(graph, task, account, SETTLED_BY + _name(annotator), label, saw_scores)


def answer(
    graph: Graph,
    task: TaskDefinition,
    account: str,
    annotator: str,
    label: str,
    audit: Audit | None = None,
    settles: bool = False,
) -> int | None:
    """`cast` or `settle` for a key or a click, which may come twice, or after the `task` on the screen was deleted.

    Returns None, and stores nothing, if this is the annotator's latest label already.
    """
    project = graph.project
    with project.label_lock():
        if tasks.is_deleted(project, task):
            raise FlocklensError(f"The task {task.name} was deleted, so this answer was not stored.")
        standing = labels.read(project, task.name, audit.id if audit else labels.TRAINING, account)
        if standing.word(account, SETTLED_BY + annotator if settles else annotator) == label:
            return None
        return (settle if settles else cast)(graph, task.name, account, annotator, label, saw_scores=not audit)


def set_answer(graph: Graph, task: str, account: str, label: str) -> int:
    """Make an account a test question, with this right answer."""
    return _store(graph, task, account, ANSWER_KEY, label, saw_scores=True)


def _name(annotator: str) -> str:
    if not annotator.strip():
        raise FlocklensError("Give your name first: each label is kept with who gave it.")
    if not is_voter(annotator.strip()):
        raise FlocklensError(f"A name can't be “{ANSWER_KEY}” or begin with “{SETTLED_BY.strip()}”.")
    return annotator.strip()


def _store(graph: Graph, task: str, account: str, annotator: str, label: str, saw_scores: bool) -> int:
    labels.check_task(task)
    rows = [Annotation(account, annotator, labels.class_name(label))]
    return _change(graph, task, account, saw_scores, lambda db: labels.store(db, task, rows, SOURCE, saw_scores))


def withdraw(graph: Graph, number: int) -> None:
    """Take back what `cast` stored. The annotator's earlier label, if there is one, counts again."""
    with graph.project.database() as db:
        query = """SELECT task, account, saw_scores FROM label_imports JOIN annotations ON import = id
                   WHERE id = ? AND source = ?"""
        found = db.execute(query, (number, SOURCE)).fetchone()
    if not found:
        raise FlocklensError(f"No single label has the number {number}.")
    task, account, saw_scores = found
    _change(graph, task, account, saw_scores, lambda db: labels.withdraw(db, number))


def _change(graph: Graph, task: str, account: str, saw_scores: bool, change: Callable[[Connection], T]) -> T:
    project = graph.project
    audited = not saw_scores and account in audits.sampled(project, task)
    with project.label_lock():
        behind = state.UNPUBLISHED.get(project, task)
        with project.database() as db:
            result = change(db)
            labels.note_change(db, task, trains=not audited)
        with suppress(FlocklensError):  # the label is stored, and `labels.catch_up` publishes it later
            labels.publish(graph, task, None if behind else account)
    return result


def clicks(project: Project, task: str, annotator: str, saw_scores: bool = True) -> list[Click]:
    """An annotator's dashboard labels that were not withdrawn, oldest first. Audit labels have no `saw_scores`."""
    query = """SELECT id, account, at FROM label_imports JOIN annotations ON import = id
               WHERE task = ? AND source = ? AND folded(annotator) = ? AND saw_scores = ? AND withdrawn_at IS NULL
               ORDER BY id"""
    with project.database() as db:
        db.create_function("folded", 1, folded)
        return [Click(*row) for row in db.execute(query, (task, SOURCE, folded(annotator), saw_scores))]


def others_work(project: Project, task: str, annotator: str) -> tuple[object, ...]:
    """A cache key that changes with the task's rule and labels, but not with this annotator's dashboard labels."""
    query = """SELECT count(*), count(withdrawn_at) FROM label_imports WHERE task = ?
               AND NOT (source = ? AND ? IN (SELECT folded(annotator) FROM annotations WHERE import = id))"""
    with project.database() as db:
        db.create_function("folded", 1, folded)
        counts = db.execute(query, (task, SOURCE, folded(annotator))).fetchone()
        return *counts, state.RULE.get(db, task), state.RENAMED.get(db, task)


def table(graph: Graph, task: str) -> tuple[Sequence[str], Iterable[Sequence[str | None]]]:
    """Each annotator's latest label for each account, for training and in each audit, as `ingest labels` reads it."""
    views = labels.by_purpose(graph.project, task)
    ids = sorted({id for found in views.values() for id in (*found.votes, *found.groups, *found.splits)})
    names = accounts.screen_names(graph, ids)

    def rows(id: str) -> Iterator[Sequence[str | None]]:
        for view, found in views.items():
            details = found.groups.get(id), found.splits.get(id)
            if not found.votes.get(id) and any(details):
                yield kept_whole(id), names.get(id), None, None, *details, view
            for annotator, label in found.votes.get(id, {}).items():
                purpose = labels.TEST_QUESTION if (id, annotator) in found.test_answers else view
                name = views[labels.TRAINING].spelling(annotator)
                yield kept_whole(id), names.get(id), label, name, *details, purpose

    return (*COLUMNS, PURPOSE), (row for id in ids for row in rows(id))
