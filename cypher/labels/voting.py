"""Labels that are given one at a time. Each is safe in the project before the graph hears of it."""

from collections.abc import Callable
from contextlib import suppress
from sqlite3 import Connection
from typing import TypeVar

from cypher import labels
from cypher.errors import FlocklensError
from cypher.graph import Graph, accounts
from cypher.labels import audits
from cypher.labels.votes import Annotation
from cypher.output.spreadsheet import as_csv, kept_whole
from cypher.project import Project, state

SOURCE = "dashboard"
COLUMNS = ("user_id", "screen_name", "label", "annotator", "group", "split")  # by which an import knows the `table`
T = TypeVar("T")


def cast(graph: Graph, task: str, account: str, annotator: str, label: str, saw_scores: bool = True) -> int:
    """Store a label or `UNSURE`, and return the number that `withdraw` takes.

    A label that was given with scores in sight never counts for an audit.
    """
    labels.check_task(task)
    if not annotator.strip():
        raise FlocklensError("Give your name first: each label is kept with who gave it.")
    rows = [Annotation(account, annotator.strip(), labels.class_name(label))]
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


def last_annotator(project: Project) -> str | None:
    with project.database() as db:
        query = "SELECT annotator FROM annotations WHERE import = (SELECT max(id) FROM label_imports WHERE source = ?)"
        return next((name for (name,) in db.execute(query, (SOURCE,))), None)


def table(graph: Graph, task: str) -> bytes:
    """Each annotator's latest word on each account, as CSV that `ingest labels` reads."""
    found = labels.read(graph.project, task)
    ids = sorted({*found.votes, *found.groups, *found.splits})
    names = accounts.screen_names(graph, ids)
    rows = (
        (kept_whole(id), names.get(id), label, annotator, found.groups.get(id), found.splits.get(id))
        for id in ids
        for annotator, label in (found.votes[id].items() or [(None, None)])
    )
    return as_csv(COLUMNS, rows)
