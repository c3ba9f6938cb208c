"""The project's labels. They can't be rebuilt, so they are kept in the project, and the graph holds a copy."""

import getpass
import re
import sqlite3
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from itertools import groupby
from pathlib import Path

from cypher.errors import FlocklensError, TooLittleData, unknown_task
from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.labels import audits, blindness, renames
from cypher.labels.votes import ANSWER_KEY, Annotation, Labels, folded
from cypher.project import Project, state
from cypher.project.state import Rule
from cypher.schema import FIXED_CLASSES

# What a label can count for, besides an audit.
TRAINING, TEST_QUESTION = "training", "test question"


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
    """A class's name in lower case and with single spaces, so that all spellings name one class."""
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
    from cypher.results import ledger  # which imports this package

    if task in (known := labelled_tasks(project)):
        return
    if task in state.QUESTION.names(project) or task in ledger.tasks(project):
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


# The audits to which an annotation belongs, by when and how it was given. An audit's answer that was imported from
# downloaded labels is `marked` with that audit's name instead.
_AUDITS = """SELECT id FROM audits JOIN audited ON audit = id AND audited.account = named.account
             WHERE task = :task AND position < size AND last_import < import AND NOT saw_scores AND annotator != :key"""
_IS_AUDITS = f"(marked(import) IS NOT NULL OR EXISTS ({_AUDITS}))"
_VIEWS = {TRAINING: f"NOT {_IS_AUDITS}", "audits": _IS_AUDITS}
_ONE_AUDIT = f"(marked(import) = :name OR :audit IN ({_AUDITS}))"
# A task's annotations, with each handle replaced by the account's current id.
_NAMED = """WITH named AS (
                SELECT import, coalesce(aliases.account, annotations.account) AS account, annotator,
                       label, "group", split, saw_scores, source, annotations.rowid AS number
                FROM label_imports JOIN annotations ON import = id LEFT JOIN aliases ON handle = annotations.account
                WHERE task = :task AND withdrawn_at IS NULL
            )"""


def query_named(db: sqlite3.Connection, task: str, query: str, **parameters: object) -> sqlite3.Cursor:
    """Run a query that may use the table `named`, and the functions `today(label)` and `marked(import)`."""
    today, marks = renames.read(db, task), state.AUDIT_IMPORTS.get(db, task)
    db.create_function("today", 1, lambda label: today.get(label, label))
    db.create_function("marked", 1, {number: name for name, numbers in marks.items() for number in numbers}.get)
    return db.execute(f"{_NAMED} {query}", {"task": task, "key": ANSWER_KEY, **parameters})


def _imports(
    project: Project, task: str, view: str | int, account: str | None = None, as_given: bool = False
) -> Iterator[list[Annotation]]:
    """A view's annotations by import, oldest first. Classes have their current names, or with `as_given` the stored."""
    drawn = next((each for each in audits.listed(project, task) if view in (each.id, each.name)), None)
    query = f"""SELECT import, account, annotator, {"label" if as_given else "today(label)"}, "group", split FROM named
                WHERE (:account IS NULL OR account = :account) AND {_VIEWS.get(str(view), _ONE_AUDIT)}
                ORDER BY number"""
    with project.database() as db:
        rows = query_named(
            db, task, query, audit=drawn and drawn.id, name=drawn.name if drawn else view, account=account
        )
        for _, one_import in groupby(rows, key=lambda row: row[0]):
            yield [Annotation(*row[1:]) for row in one_import]


def read(project: Project, task: str, view: str | int = TRAINING, account: str | None = None) -> Labels:
    """The labels of a view: `training` (which the graph shows), `audits` (all), or one audit's number or name."""
    labels = Labels(rule=state.RULE.get(project, task))
    for one_import in _imports(project, task, view, account):
        labels.add(one_import)
    return labels


def by_purpose(project: Project, task: str, account: str | None = None) -> dict[str, Labels]:
    """The labels for training, then each audit's under its name, including audits imported from a download."""
    names = [TRAINING, *(each.name for each in audits.listed(project, task)), *state.AUDIT_IMPORTS.get(project, task)]
    return {name: read(project, task, name, account) for name in dict.fromkeys(names)}


def annotate(project: Project, task: str, annotations: list[Annotation], source: str, saw_scores: bool = False) -> None:
    """Store a file's `annotations`, unless the same file gave them before. `publish` then updates the graph.

    `saw_scores` says that the file shows scores or earlier labels, so its labels can't count for an audit.
    """
    check_task(task)
    with project.lock(), project.label_lock():
        current, drawn = _current(project, task), _audits_for_file(project, task, source)
        earlier = _history(project, task) if drawn else []
        training, blind = blindness.sort_rows(annotations, drawn, earlier, saw_scores, current)
        training, renamed = _under_given_names(project, task, TRAINING, training)
        blind, blind_renamed = _under_given_names(project, task, "audits", blind)
        trains = _adds_to(read(project, task), map(current, training))
        answers_an_audit = any(
            _adds_to(each.labels, (row for row in map(current, blind) if row.account in each.sample)) for each in drawn
        )
        # A new file's labels are stored even if they add nothing, since the file that first gave them may be unloaded.
        if trains or renamed or blind_renamed or answers_an_audit or source not in sources(project, task):
            # Only a whole import can be kept out of the audits, so such a file is stored as two imports.
            apart = any(current(row).account in each.sample for each in drawn for row in training)
            with project.database() as db:
                for rows, seen in ((training, True), (blind, False)) if apart else ((training + blind, False),):
                    if rows:
                        store(db, task, rows, source, seen)
                note_change(db, task, trains)


def restore(project: Project, task: str, annotations: Mapping[str, list[Annotation]], source: str) -> None:
    """Like `annotate`, for downloaded labels, which say what each counts for: training, a test question or an audit."""
    check_task(task)
    with project.lock(), project.label_lock():
        current, is_new = _current(project, task), source not in sources(project, task)
        kept, trains = {}, False
        # Training goes first: a label counts as the answer to a test question only if it comes after the question.
        for purpose in sorted(annotations, key=lambda purpose: purpose != TRAINING):
            view, rows = TRAINING if purpose == TEST_QUESTION else purpose, annotations[purpose]
            standing = read(project, task, view)
            if view != TRAINING:  # an older download must not take an audit back to an answer that was corrected
                earlier = (row for each in _imports(project, task, view) for row in each)
                corrected = {_vote(row) for row in earlier if row.label != standing.word(row.account, row.annotator)}
                rows = [row for row in rows if _vote(current(row)) not in corrected]
            rows, renamed = _under_given_names(project, task, view, rows)
            adds = _adds_to(standing, map(current, rows))
            trains |= adds and view == TRAINING
            if rows and (adds or renamed or is_new):
                kept[purpose] = rows
        with project.database() as db:
            marks = deepcopy(state.AUDIT_IMPORTS.get(db, task))
            for purpose, rows in kept.items():
                number = store(db, task, rows, source, saw_scores=True)
                if purpose not in (TRAINING, TEST_QUESTION):
                    marks.setdefault(purpose, []).append(number)
                    state.AUDIT_IMPORTS.put(db, marks, task)
                note_change(db, task, trains)


def _vote(row: Annotation) -> tuple[str, str, str | None]:
    return row.account, folded(row.annotator), row.label


def _current(project: Project, task: str) -> Callable[[Annotation], Annotation]:
    """A function that gives a row its account's current id and its class's current name."""
    with project.database() as db:
        aliases, today = dict(db.execute("SELECT handle, account FROM aliases")), renames.read(db, task)
    return lambda row: row._replace(
        account=aliases.get(row.account, row.account), label=row.label and today.get(row.label, row.label)
    )


def _under_given_names(project: Project, task: str, view: str, rows: list[Annotation]) -> tuple[list[Annotation], bool]:
    """The rows to store, and whether any of them has another class name than the annotator's stored label.

    A row that repeats a label under a later name of its class gets the name under which the label was first given, so
    that merged classes can still be separated.
    """
    if not (steps := state.RENAMED.get(project, task)):
        return rows, False
    current, given, kept, differs = _current(project, task), Labels(), [], False
    for one_import in _imports(project, task, view, as_given=True):
        given.add(one_import)
    for row in rows:
        name = given.word(current(row).account, row.annotator)
        if name and row.label in renames.later_names(steps, name):
            row = row._replace(label=name)
        differs |= bool(name and row.label) and row.label != name
        kept.append(row)
    return kept, differs


def _audits_for_file(project: Project, task: str, source: str) -> list[blindness.DrawnAudit]:
    query = """SELECT audits.id FROM audits JOIN label_imports USING (task)
               WHERE task = ? AND source = ? AND label_imports.id <= last_import"""
    with project.database() as db:
        later = {number for (number,) in db.execute(query, (task, source))}
    return [
        blindness.DrawnAudit(set(audits.sample(project, audit)), read(project, task, audit.id), audit.id in later)
        for audit in audits.listed(project, task)
    ]


def _history(project: Project, task: str) -> list[tuple[Annotation, bool]]:
    """Every annotation in order, with whether it belongs to an audit."""
    query = f'SELECT account, annotator, today(label), "group", split, {_IS_AUDITS} FROM named ORDER BY number'
    with project.database() as db:
        return [(Annotation(*row), bool(blind)) for *row, blind in query_named(db, task, query)]


def store(
    db: sqlite3.Connection, task: str, annotations: list[Annotation], source: str, saw_scores: bool = False
) -> int:
    """Add one import, and return its number."""
    query = "INSERT INTO label_imports (task, source, at, saw_scores) VALUES (?, ?, ?, ?)"
    number = db.execute(query, (task, source, audits.now(), saw_scores)).lastrowid or 0
    db.executemany("INSERT INTO annotations VALUES (?, ?, ?, ?, ?, ?)", ((number, *row) for row in annotations))
    return number


def withdraw(db: sqlite3.Connection, number: int) -> None:
    db.execute("UPDATE label_imports SET withdrawn_at = coalesce(withdrawn_at, ?) WHERE id = ?", (audits.now(), number))


def set_rule(project: Project, task: str, rule: Rule) -> None:
    with project.database() as db:
        if rule != state.RULE.get(db, task):
            state.RULE.put(db, rule, task)
            note_change(db, task, trains=True)


def note_change(db: sqlite3.Connection, task: str, trains: bool) -> None:
    """Mark the graph's labels as behind, and with `trains` the models too. Call this in the labels' transaction."""
    state.UNPUBLISHED.put(db, True, task)
    if trains:
        state.revise(state.LABELS_REVISION, db, task)


def outdate_recounted(project: Project) -> None:
    """Outdate the models of tasks whose votes formats 1 and 2 counted differently.

    Formats 1 and 2 counted answers to test questions as votes, and each spelling of a name as another annotator.
    """
    for task in labelled_tasks(project):
        with project.database() as db:
            spellings = [name for (name,) in query_named(db, task, "SELECT DISTINCT annotator FROM named")]
            names = set(map(folded, spellings))
            if ANSWER_KEY in names or len(names) < len(spellings):
                note_change(db, task, trains=True)


def _adds_to(labels: Labels, annotations: Iterable[Annotation]) -> bool:
    before = deepcopy(labels)
    labels.add(annotations)
    return labels != before


def resolve_handles(
    project: Project, holders: Callable[[list[str]], dict[str, str]], also: Iterable[str] = ()
) -> dict[str, str]:
    """Resolve the handles and TwiBot-22 ids in the annotations, and in `also`, to the accounts that `holders` gives.

    A resolved name keeps its account while that account is loaded, even if another account takes the handle.
    """
    with project.database() as db:
        query = (
            "SELECT account FROM annotations WHERE account GLOB '@*' OR account GLOB '*:@*' OR account GLOB 'u[0-9]*'"
        )
        named = {handle for (handle,) in db.execute(query)}
        old = dict(db.execute("SELECT handle, account FROM aliases"))
    meant = {name: old.get(name, name) for name in named}
    named.update(also)
    new = holders(sorted(named)) if named else {}
    if moved := {name: account for name, account in meant.items() if new.get(name, name) != account}:
        with Graph(project) as graph:
            absent = set(graph.read(statement("accounts/absent"), ids=list(moved.values()))[0]["ids"])
        new |= {name: account for name, account in moved.items() if account not in absent}
        new = {name: account for name, account in new.items() if name != account}
    if new != old:
        with project.database() as db:
            db.execute("DELETE FROM aliases")
            db.executemany("INSERT INTO aliases VALUES (?, ?)", new.items())
    return new


def publish(graph: Graph, task: str, account: str | None = None) -> None:
    """Make `label_<task>` in the graph equal to the labels for training. Name `account` if only it can differ."""
    key = f"label_{task}"
    with graph.project.label_lock():
        agreed = read(graph.project, task, account=account).agreed()
        shown = {} if account else graph.user_property(key)
        stale = [account] if account else [id for id in agreed.keys() | shown.keys() if agreed.get(id) != shown.get(id)]
        graph.set_on_users({id: {key: agreed.get(id)} for id in stale})
        # If this change is lost, the labels are only published again. So it is not worth a copy of the database.
        with graph.project.database(safe_copy=False) as db:
            if state.UNPUBLISHED.get(db, task):
                state.UNPUBLISHED.put(db, False, task)


def catch_up(graph: Graph) -> None:
    """Publish the labels that were stored while the graph could not be reached, or by a command that was killed."""
    for task in state.UNPUBLISHED.names(graph.project):
        publish(graph, task)
