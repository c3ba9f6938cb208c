"""The project's small values, in the table `state`. Every key is listed here, except those of the results."""

import json
import uuid
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from cypher.results.records import Outline, Settings
from cypher.serialise import from_json, to_json

if TYPE_CHECKING:
    from cypher.project import Project

T = TypeVar("T")


@dataclass(frozen=True)
class Entry(Generic[T]):
    """A key of the table, or the prefix of keys that end in a `name`. `where` is a project or an open transaction."""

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


def transaction(where: "Project | Connection") -> AbstractContextManager[Connection]:
    return nullcontext(where) if isinstance(where, Connection) else where.database()


@dataclass(frozen=True)
class Removal:
    """An unload, a forget or a rereading that has begun. docs/lifecycle.md draws its states."""

    unloaded: list[str]  # the digests of the files that leave the graph
    rewritten: list[str]  # the digests of the files whose records are replaced by those in `<digest>.new`
    written: bool = False  # the graph has the change, or will be rebuilt, so the records may be replaced
    added: tuple[str, ...] = ()  # the digests of the files that replace the unloaded ones, in the same change
    rebuilds: bool = False  # the graph is rebuilt from the records that stay
    erases: bool = False  # every other file in the project that holds a forgotten account is deleted too


@dataclass(frozen=True)
class Rule:
    """How a task's votes become labels."""

    agree: int = 1  # a label needs this many votes, besides a strict majority
    votes: int = 1  # the queue offers an account until this many annotators have judged it
    left_out: tuple[str, ...] = ()  # the annotators whose votes do not count


@dataclass(frozen=True)
class Question:
    classes: tuple[str, ...] = ()
    question: str | None = None


@dataclass(frozen=True)
class Memberships:
    """The id of each account's cluster, or of its ring."""

    numbers: dict[str, int]
    last: int  # the highest id that has ever been used
    reserved: int | None = None  # an id that is never given to another group, such as that of the gathered clusters


@dataclass(frozen=True)
class Definition:
    """A relation that the user defined."""

    query: str
    directed: bool  # the query returns pairs of accounts, and not accounts with their items


DATA_REVISION = Entry("revision:data", "")  # changes with each write of loaded data to the graph
GRAPH = Entry("graph", "")  # the id of the database that holds what was loaded
CLAIMED = Entry("claimed:", False)  # by database id, on the user's own server: this project may write to it
REMOVAL = Entry[Removal | None]("removal", None, Removal)
LOAD_ENDING = Entry("load_ending", False)  # records have reached the graph, and indexes and labels are yet to follow
UPGRADING = Entry("upgrading", False)  # by the name of an upgrade step: the step is not finished
CHECKSUMS = Entry[dict[str, int]]("records:", {}, dict[str, int])  # by digest: the CRC-32 of each file of records
ERASURE = Entry("revision:erasure", "")  # changes with each `ingest forget`
ERASURE_DUE = Entry("erasure_due", False)  # a restored backup may hold what was forgotten after it was made
CARRIED = Entry[dict[str, Any]]("carried", {})  # accounts' clusters and rings, saved while the graph is rebuilt

# By task.
LABELS_REVISION = Entry("revision:labels:", "")
UNPUBLISHED = Entry("unpublished:", False)  # the graph's copy of the labels is behind
RULE = Entry("rule:", Rule())
QUESTION = Entry("task:", Question())
RENAMED = Entry[dict[str, str]]("renamed:", {}, dict[str, str])  # each earlier name of a class, and its next one
# By an audit's name: the imports that brought its answers back from downloaded labels.
AUDIT_IMPORTS = Entry[dict[str, list[int]]]("audit_imports:", {}, dict[str, list[int]])
TASK_DELETIONS = Entry("task_deletions:", 0)

DEFINITIONS = Entry[dict[str, Definition]]("definitions", {}, dict[str, Definition])  # by name, oldest first
LOADED_RELATIONS = Entry[list[str]]("loaded_relations", [])  # the relations that loaded lists of edges give, sorted
FEATURE_FILES = Entry[list[str]]("feature_files", [])  # the digests of the loaded files that hold features
FEATURE_KEYS = Entry[list[str]]("feature_keys", [])  # the properties of accounts that were written from those
OWN_TYPES = Entry[list[str]]("own_types", [])  # the relationship types that were written for the project's relations
CHOSEN_SETTINGS = Entry("chosen_settings", Settings())  # the settings last given to `cypher project`
REBUILD = Entry("revision:rebuild", "")  # changes with `cypher project`, which users run after another client wrote
OUTLINE = Entry("outline", Outline())
CHOSEN_EDGES = Entry[dict[str, int]]("chosen_edges", {})  # the edge counts of the last projection with those settings
# By `cluster` or `ring`: the highest id used, and the accounts' ids while they are being rewritten.
LAST_ID = Entry("last_id:", 0)
SAVED_MEMBERSHIPS = Entry[Memberships | None]("memberships:", None, Memberships)


def revise(entry: Entry[str], where: "Project | Connection", name: str = "") -> None:
    entry.put(where, uuid.uuid4().hex, name)


def last_change(project: "Project", ignored: Collection[str]) -> int:
    """A number that grows with every change to a key that does not start with one of `ignored`."""
    query = "SELECT coalesce(max(rowid), 0) FROM state WHERE true" + " AND instr(key, ?) != 1" * len(ignored)
    with project.database() as db:
        return int(db.execute(query, tuple(ignored)).fetchone()[0])
