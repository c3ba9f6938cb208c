"""The project's labels. They can't be rebuilt, so they are kept in the project, and the graph holds a copy."""

import getpass
import re
import sqlite3
import unicodedata
from collections.abc import Callable, Iterable
from copy import deepcopy
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from cypher.errors import FlocklensError, TooLittleData, unknown_task
from cypher.graph import Graph
from cypher.labels import audits, blindness, renames
from cypher.labels.votes import Annotation, Labels
from cypher.project import Project, state
from cypher.project.state import Rule
from cypher.results.models import Predictions
from cypher.schema import FIXED_CLASSES


def check_task(task: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,63}", task):
        raise FlocklensError(
            f"{task!r} can't name a task. Use up to 64 lower-case letters, digits and _, starting with a letter."
        )


def default_annotator() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


def class_name(text: str) -> str:
    """A class is one class in any letter case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def classes(task: str, labels: Iterable[str]) -> list[str]:
    """A task's class names, in the order of their numbers."""
    return list(FIXED_CLASSES.get(task) or sorted(set(labels)))


def labelled_tasks(project: Project) -> list[str]:
    with project.database() as db:
        query = "SELECT DISTINCT task FROM label_imports WHERE withdrawn_at IS NULL ORDER BY task"
        return [task for (task,) in db.execute(query)]


def require_task(project: Project, task: str) -> None:
    """For what learns from labels. `tasks.require` is content with a task that has none."""
    if task in (known := labelled_tasks(project)):
        return
    if task in state.QUESTION.names(project) or state.RESULTS[Predictions].get(project, task):
        raise TooLittleData(f"Task {task} has no labels yet. Label at least 3 accounts of each class, and better 25.")
    raise unknown_task(task, known)


def model_folders(project: Project, task: str) -> list[Path]:
    """The task's latest model in the project, and those that later trainings moved aside."""
    latest = project.model_folder(task)
    return [*latest.parent.glob(latest.name), *latest.parent.glob(f"{latest.name}.*")]


def sources(project: Project, task: str | None = None) -> set[str]:
    with project.database() as db:
        query = "SELECT source FROM label_imports WHERE withdrawn_at IS NULL AND task = coalesce(?, task)"
        return {source for (source,) in db.execute(query, (task,))}


# The audits that an annotation belongs to.
_AUDITS = """SELECT id FROM audits JOIN audited ON audit = id AND audited.account = named.account
             WHERE task = :task AND position < size AND last_import < import AND NOT saw_scores"""
_VIEWS = {"all": "true", "training": f"NOT EXISTS ({_AUDITS})", "audit": f":audit IN ({_AUDITS})"}
# A task's annotations, by the accounts' ids and the classes' names of today.
_NAMED = """WITH named AS (
                SELECT import, coalesce(aliases.account, annotations.account) AS account, annotator,
                       today(label) AS label, "group", split, saw_scores, annotations.rowid AS number
                FROM label_imports JOIN annotations ON import = id LEFT JOIN aliases ON handle = annotations.account
                WHERE task = :task AND withdrawn_at IS NULL
            )"""


def _named(db: sqlite3.Connection, task: str, query: str, **parameters: object) -> sqlite3.Cursor:
    today = renames.read(db, task)
    db.create_function("today", 1, lambda label: today.get(label, label))
    return db.execute(f"{_NAMED} {query}", {"task": task, **parameters})


def read(project: Project, task: str, view: str | int = "all", account: str | None = None) -> Labels:
    """A task's labels: `all`, those for `training` (which are no audit's), or those of the audit with this number."""
    labels = Labels(rule=state.RULE.get(project, task))
    query = f"""SELECT import, account, annotator, label, "group", split FROM named
                WHERE (:account IS NULL OR account = :account) AND {_VIEWS["audit" if isinstance(view, int) else view]}
                ORDER BY number"""
    with project.database() as db:
        rows = _named(db, task, query, audit=view, account=account)
        for _, one_import in groupby(rows, key=lambda row: row[0]):
            labels.add(row[1:] for row in one_import)
    return labels


def annotate(project: Project, task: str, annotations: list[Annotation], source: str, saw_scores: bool = False) -> None:
    """Keep a file's `annotations`, unless it only repeats itself. `publish` updates the graph.

    `saw_scores` is for a file that shows scores or earlier labels, and so can't answer an audit.
    """
    check_task(task)
    with project.lock(), project.label_lock():
        with project.database() as db:
            aliases, today = dict(db.execute("SELECT handle, account FROM aliases")), renames.read(db, task)
        annotations = [row._replace(label=today[row.label]) if row.label in today else row for row in annotations]

        def named(rows: list[Annotation]) -> list[Annotation]:
            return [row._replace(account=aliases.get(row.account, row.account)) for row in rows]

        drawn = _drawn(project, task, source)
        earlier = _history(project, task) if drawn else []
        training, blind = blindness.sort_rows(annotations, drawn, earlier, saw_scores, aliases)
        trains = _adds_to(read(project, task, "training"), named(training))
        # Another file's labels are kept even if they add nothing, since the first file may be unloaded.
        if (
            trains
            or source not in sources(project, task)
            or any(_adds_to(each.labels, [r for r in named(blind) if r.account in each.sample]) for each in drawn)
        ):
            # Only a whole import can be kept out of the audits, so a file that needs that may become two.
            apart = any(row.account in each.sample for row in named(training) for each in drawn)
            with project.database() as db:
                for rows, seen in ((training, True), (blind, False)) if apart else ((training + blind, False),):
                    if rows:
                        store(db, task, rows, source, seen)
                note_change(db, task, trains)


def _drawn(project: Project, task: str, source: str) -> list[blindness.Drawn]:
    query = """SELECT audits.id FROM audits JOIN label_imports USING (task)
               WHERE task = ? AND source = ? AND label_imports.id <= last_import"""
    with project.database() as db:
        later = {number for (number,) in db.execute(query, (task, source))}
    return [
        blindness.Drawn(set(audits.sample(project, audit)), read(project, task, audit.id), audit.id in later)
        for audit in audits.listed(project, task)
    ]


def _history(project: Project, task: str) -> list[tuple[Annotation, bool]]:
    """Every annotation in order, with whether it is an audit's."""
    query = f'SELECT account, annotator, label, "group", split, EXISTS ({_AUDITS}) FROM named ORDER BY number'
    with project.database() as db:
        return [(Annotation(*row), bool(blind)) for *row, blind in _named(db, task, query)]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def store(
    db: sqlite3.Connection, task: str, annotations: list[Annotation], source: str, saw_scores: bool = False
) -> int:
    """Add one import, and return its number."""
    query = "INSERT INTO label_imports (task, source, at, saw_scores) VALUES (?, ?, ?, ?)"
    number = db.execute(query, (task, source, now(), saw_scores)).lastrowid or 0
    db.executemany("INSERT INTO annotations VALUES (?, ?, ?, ?, ?, ?)", ((number, *row) for row in annotations))
    return number


def withdraw(db: sqlite3.Connection, number: int) -> None:
    db.execute("UPDATE label_imports SET withdrawn_at = coalesce(withdrawn_at, ?) WHERE id = ?", (now(), number))


def set_rule(project: Project, task: str, rule: Rule) -> None:
    with project.database() as db:
        if rule != state.RULE.get(db, task):
            state.RULE.put(db, rule, task)
            note_change(db, task, trains=True)


def note_change(db: sqlite3.Connection, task: str, trains: bool) -> None:
    """In the transaction that changes labels: the graph's copy is now behind, and so are the models if it `trains`."""
    state.UNPUBLISHED.put(db, True, task)
    if trains:
        state.revise(state.LABELS_REVISION, db, task)


def _adds_to(labels: Labels, annotations: list[Annotation]) -> bool:
    before = deepcopy(labels)
    labels.add(annotations)
    return labels != before


def resolve_handles(
    project: Project, holders: Callable[[list[str]], dict[str, str]], also: Iterable[str] = ()
) -> dict[str, str]:
    """Point the handles and TwiBot-22 ids that annotations name, and those in `also`, at what `holders` gives."""
    with project.database() as db:
        query = (
            "SELECT account FROM annotations WHERE account GLOB '@*' OR account GLOB '*:@*' OR account GLOB 'u[0-9]*'"
        )
        named = {handle for (handle,) in db.execute(query)}
        old = dict(db.execute("SELECT handle, account FROM aliases"))
    named.update(also)
    new = holders(sorted(named)) if named else {}
    if new != old:
        with project.database() as db:
            db.execute("DELETE FROM aliases")
            db.executemany("INSERT INTO aliases VALUES (?, ?)", new.items())
    return new


def publish(graph: Graph, task: str, account: str | None = None) -> None:
    """Make `label_<task>` in the graph equal to the agreed labels. Name `account` if only its label can differ."""
    key = f"label_{task}"
    with graph.project.label_lock():
        agreed = read(graph.project, task, account=account).agreed()
        shown = {} if account else graph.user_property(key)
        stale = [account] if account else [id for id in agreed.keys() | shown.keys() if agreed.get(id) != shown.get(id)]
        graph.set_on_users({id: {key: agreed.get(id)} for id in stale})
        if state.UNPUBLISHED.get(graph.project, task):
            state.UNPUBLISHED.put(graph.project, False, task)


def catch_up(graph: Graph) -> None:
    """Publish the labels that were stored while the graph could not be reached, or by a command that was killed."""
    for task in state.UNPUBLISHED.names(graph.project):
        publish(graph, task)
