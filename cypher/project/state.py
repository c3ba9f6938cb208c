"""The project's small records, in the table `state`. Only the results' keys are elsewhere, with each result."""

import json
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from cypher.results.records import Settings
from cypher.serialise import from_json, to_json

if TYPE_CHECKING:
    from cypher.project import Project

T = TypeVar("T")


@dataclass(frozen=True)
class Entry(Generic[T]):
    """One key; or, with a `name` after it, one of a family. `where` is a project, or a transaction on one."""

    key: str
    default: T
    kind: Any = None  # the type of a value, if that is not the default's

    def get(self, where: "Project | Connection", name: str = "") -> T:
        with transaction(where) as db:
            row = db.execute("SELECT value FROM state WHERE key = ? AND value != 'null'", (self.key + name,)).fetchone()
        return from_json(self.kind or type(self.default), json.loads(row[0])) if row else self.default

    def put(self, where: "Project | Connection", value: T, name: str = "") -> None:
        """A new value gets a new, larger rowid, which `last_change` relies on. The same value changes nothing."""
        query = (
            "REPLACE INTO state SELECT ?1, ?2 WHERE ?2 != coalesce((SELECT value FROM state WHERE key = ?1), 'null')"
        )
        with transaction(where) as db:
            db.execute(query, (self.key + name, json.dumps(to_json(value))))

    def clear(self, where: "Project | Connection", name: str = "") -> None:
        self.put(where, cast(T, None), name)

    def names(self, where: "Project | Connection") -> list[str]:
        query = "SELECT key FROM state WHERE instr(key, ?) = 1 AND value NOT IN ('null', 'false') ORDER BY key"
        with transaction(where) as db:
            return [key.removeprefix(self.key) for (key,) in db.execute(query, (self.key,))]


@contextmanager
def transaction(where: "Project | Connection") -> Iterator[Connection]:
    if isinstance(where, Connection):
        yield where
    else:
        with where.database() as db:
            yield db


@dataclass(frozen=True)
class Removal:
    """Files that are to leave the graph, or whose records are to be those in `<digest>.new`."""

    unloaded: list[str]
    rewritten: list[str]
    written: bool = False  # to the graph
    added: tuple[str, ...] = ()  # files that take their place, in the same change
    rebuilds: bool = False  # the graph is made anew from the records that stay
    erases: bool = False  # all else in the project that holds a forgotten account goes too


@dataclass(frozen=True)
class Rule:
    """How a task's votes become labels."""

    agree: int = 1  # a label needs this many votes, besides a strict majority
    votes: int = 1  # the queue offers an account until this many annotators have judged it
    left_out: tuple[str, ...] = ()  # annotators


@dataclass(frozen=True)
class Question:
    classes: tuple[str, ...] = ()
    question: str | None = None


@dataclass(frozen=True)
class Memberships:
    """The id of each account's cluster, or of its ring."""

    numbers: dict[str, int]
    last: int  # the highest id that has ever been used
    reserved: int | None = None  # an id that passes to no other group, such as that of the gathered clusters


DATA_REVISION = Entry("revision:data", "")
GRAPH = Entry("graph", "")  # the id of the database that holds what was loaded
CLAIMED = Entry("claimed:", False)  # by the id of a database on the user's own server
REMOVAL = Entry[Removal | None]("removal", None, Removal)
LOAD_ENDING = Entry("load_ending", False)  # records have reached the graph, and indexes and labels are yet to follow
UPGRADING = Entry("upgrading", False)  # the graph has yet to follow the records to a new format
CHECKSUMS = Entry[dict[str, int]]("records:", {}, dict[str, int])  # by digest: the CRC-32 of each file of records
ERASURE = Entry("revision:erasure", "")  # changes with each `ingest forget`
ERASURE_DUE = Entry("erasure_due", False)  # a restored backup may hold what was forgotten after it was made
CARRIED = Entry[dict[str, Any]]("carried", {})  # accounts' clusters and rings, while the graph is rebuilt

# By task.
LABELS_REVISION = Entry("revision:labels:", "")
UNPUBLISHED = Entry("unpublished:", False)  # the graph's copy of the labels is behind
RULE = Entry("rule:", Rule())
QUESTION = Entry("task:", Question())
RENAMED = Entry[dict[str, str]]("renamed:", {}, dict[str, str])  # each earlier name of a class, and its next one
# By an audit's name: the imports that brought its answers back from downloaded labels.
AUDIT_IMPORTS = Entry[dict[str, list[int]]]("audit_imports:", {}, dict[str, list[int]])
TASK_DELETIONS = Entry("task_deletions:", 0)

CHOSEN_SETTINGS = Entry("chosen_settings", Settings())  # those last given to `cypher project`
REBUILD = Entry("revision:rebuild", "")  # changes with `cypher project`, which follows writes by other clients
CHOSEN_EDGES = Entry[dict[str, int]]("chosen_edges", {})  # the counts of the last projection with those
LAST_ID = Entry("last_id:", 0)  # by `cluster` or `ring`
SAVED_MEMBERSHIPS = Entry[Memberships | None]("memberships:", None, Memberships)  # likewise, while they are rewritten


def revise(entry: Entry[str], where: "Project | Connection", name: str = "") -> None:
    entry.put(where, uuid.uuid4().hex, name)


def last_change(project: "Project", ignored: Collection[str]) -> int:
    """A number that grows with every change to a key that does not start with one of `ignored`."""
    query = "SELECT coalesce(max(rowid), 0) FROM state WHERE true" + " AND instr(key, ?) != 1" * len(ignored)
    with project.database() as db:
        return int(db.execute(query, tuple(ignored)).fetchone()[0])
