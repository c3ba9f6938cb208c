"""The project's labels. They can't be rebuilt, so they are kept in the project, and the graph holds a copy."""

import getpass
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from cypher import audits
from cypher.errors import FlocklensError, unknown_task
from cypher.graph import Graph
from cypher.project import Project
from cypher.schema import FIXED_CLASSES


class Annotation(NamedTuple):
    """What one annotator says of one account, which is an id or a lower-case `@handle`."""

    account: str
    annotator: str
    label: str | None = None
    group: str | None = None
    split: str | None = None


@dataclass
class Labels:
    """Where a task's annotations stand, by account."""

    # Each annotator's latest word. None: their file contradicted itself.
    votes: dict[str, dict[str, str | None]] = field(default_factory=lambda: defaultdict(dict))
    groups: dict[str, str] = field(default_factory=dict)
    splits: dict[str, str] = field(default_factory=dict)

    def add(self, annotations: Iterable[Annotation]) -> None:
        """Apply one import, which is later than all before it."""
        said: dict[tuple[str, str], str | None] = {}
        for account, annotator, label, group, split in annotations:
            if label:
                said[account, annotator] = label if said.get((account, annotator), label) == label else None
            if group:
                self.groups[account] = group
            if split:
                self.splits[account] = split
        for (account, annotator), label in said.items():
            self.votes[account][annotator] = label

    def agreed(self) -> dict[str, str]:
        """The label of each account that has a strict majority."""
        agreed = {}
        for account, votes in self.votes.items():
            cast = [label for label in votes.values() if label]
            for label, count in Counter(cast).items():
                if 2 * count > len(cast):
                    agreed[account] = label
        return agreed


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


def classes(task: str, labels: Iterable[str]) -> list[str]:
    """A task's class names, in the order of their numbers."""
    return list(FIXED_CLASSES.get(task) or sorted(set(labels)))


def tasks(project: Project) -> list[str]:
    with project.database() as db:
        return [task for (task,) in db.execute("SELECT DISTINCT task FROM label_imports ORDER BY task")]


def require_task(project: Project, task: str) -> None:
    if task not in (known := tasks(project)):
        raise unknown_task(task, known)


def sources(project: Project) -> set[str]:
    with project.database() as db:
        return {source for (source,) in db.execute("SELECT source FROM label_imports")}


# The audits that an annotation belongs to.
_AUDITS = """SELECT id FROM audits JOIN audited ON audit = id AND audited.account = named.account
             WHERE task = :task AND position < size AND last_import < :import"""
_VIEWS = {"all": "true", "training": f"NOT EXISTS ({_AUDITS})", "audit": f":audit IN ({_AUDITS})"}


def read(project: Project, task: str, view: str | int = "all") -> Labels:
    """A task's labels: `all`, those for `training` (which are no audit's), or those of the audit with this number."""
    labels = Labels()
    query = f"""WITH named AS (
                    SELECT coalesce(aliases.account, annotations.account) AS account, annotator, label, "group", split
                    FROM annotations LEFT JOIN aliases ON handle = annotations.account
                    WHERE import = :import ORDER BY annotations.rowid
                ) SELECT * FROM named WHERE {_VIEWS["audit" if isinstance(view, int) else view]}"""
    with project.database() as db:
        for (number,) in db.execute("SELECT id FROM label_imports WHERE task = ? ORDER BY id", (task,)).fetchall():
            labels.add(db.execute(query, {"task": task, "import": number, "audit": view}))
    return labels


def annotate(project: Project, task: str, annotations: list[Annotation], source: str) -> None:
    """Keep `annotations` as one import, unless they only repeat what already stands. `publish` updates the graph."""
    check_task(task)
    with project.lock():
        with project.database() as db:
            aliases = dict(db.execute("SELECT handle, account FROM aliases"))
        rows = [row._replace(account=aliases.get(row.account, row.account)) for row in annotations]
        samples = {audit.id: audits.sample(project, audit) for audit in audits.listed(project, task)}
        trains = _adds_to(
            read(project, task, "training"), [r for r in rows if all(r.account not in s for s in samples.values())]
        )
        if trains:
            project.revise(f"labels:{task}")
        elif not any(_adds_to(read(project, task, n), [r for r in rows if r.account in s]) for n, s in samples.items()):
            return
        with project.database() as db:
            now = datetime.now(UTC).isoformat(timespec="seconds")
            number = db.execute("INSERT INTO label_imports VALUES (NULL, ?, ?, ?)", (task, source, now)).lastrowid
            db.executemany("INSERT INTO annotations VALUES (?, ?, ?, ?, ?, ?)", ((number, *row) for row in annotations))


def _adds_to(labels: Labels, annotations: list[Annotation]) -> bool:
    before = deepcopy(labels)
    labels.add(annotations)
    return labels != before


def resolve_handles(
    project: Project, holders: Callable[[list[str]], dict[str, str]], also: Iterable[str] = ()
) -> dict[str, str]:
    """Point the handles that annotations name, and those in `also`, at the ids that `holders` gives for them."""
    with project.database() as db:
        named = {handle for (handle,) in db.execute("SELECT account FROM annotations WHERE account LIKE '@%'")}
        old = dict(db.execute("SELECT handle, account FROM aliases"))
    named.update(also)
    new = holders(sorted(named)) if named else {}
    if new != old:
        with project.database() as db:
            db.execute("DELETE FROM aliases")
            db.executemany("INSERT INTO aliases VALUES (?, ?)", new.items())
    return new


def publish(graph: Graph, task: str) -> None:
    """Make `label_<task>` in the graph equal to the agreed labels."""
    key = f"label_{task}"
    with graph.project.lock():
        agreed = read(graph.project, task).agreed()
        shown = graph.user_property(key)
        stale = [account for account in agreed.keys() | shown.keys() if agreed.get(account) != shown.get(account)]
        graph.set_on_users({account: {key: agreed.get(account)} for account in stale})
