"""A project: the folder that holds one investigation."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from cypher.errors import FlocklensError
from cypher.output.progress import say
from cypher.project import state
from cypher.project.files import scratch_in, visible, write_private

FORMAT_VERSION = 1
UNFINISHED = (
    "A load, unload or forget is running or was interrupted, so the graph is incomplete. "
    "`analytics refresh` finishes it."
)

TABLES = """
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
-- A file whose records are in records/<digest>. Files that went to the graph together share a batch.
CREATE TABLE loads (
    digest TEXT PRIMARY KEY, batch INTEGER NOT NULL, in_graph INTEGER NOT NULL DEFAULT 0,
    path TEXT NOT NULL, at TEXT NOT NULL, summary TEXT NOT NULL,
    stamp TEXT NOT NULL -- of the file's place, size and times, by which it is known again without being read
);
-- A file of labels, or one label from the dashboard. One that is withdrawn stays here, and no longer counts.
CREATE TABLE label_imports (
    id INTEGER PRIMARY KEY, task TEXT NOT NULL, source TEXT NOT NULL, at TEXT NOT NULL,
    saw_scores INTEGER NOT NULL DEFAULT 0, withdrawn_at TEXT
);
CREATE TABLE annotations (
    import INTEGER NOT NULL REFERENCES label_imports, account TEXT NOT NULL, annotator TEXT NOT NULL,
    label TEXT, "group" TEXT, split TEXT
);
CREATE INDEX annotations_by_import ON annotations (import);
-- The id behind each @handle that an annotation names, while exactly one id has held it.
CREATE TABLE aliases (handle TEXT PRIMARY KEY, account TEXT NOT NULL);
-- Annotations of an audit's sample that come after `last_import`, and were made without seeing scores, are that
-- audit's, and never train a model.
CREATE TABLE audits (
    id INTEGER PRIMARY KEY, task TEXT NOT NULL, at TEXT NOT NULL, size INTEGER NOT NULL, details TEXT NOT NULL,
    last_import INTEGER NOT NULL
);
CREATE TABLE audited (
    audit INTEGER NOT NULL REFERENCES audits, position INTEGER NOT NULL, account TEXT NOT NULL, prediction TEXT,
    PRIMARY KEY (audit, account)
);
-- SHA-256 of the accounts and posts that were erased on request, to keep them out of later loads.
CREATE TABLE forgotten (hash TEXT PRIMARY KEY) WITHOUT ROWID;
-- What was written elsewhere and names accounts: exports, models, reports and backups.
CREATE TABLE copies (path TEXT PRIMARY KEY, kind TEXT NOT NULL);
"""


@dataclass(frozen=True)
class LoadedFile:
    name: str
    rejected: int  # records


@dataclass(frozen=True)
class Copy:
    kind: str
    path: str


def locate(folder: str | Path | None = None) -> Path:
    """Where the project is, whether or not it exists yet."""
    return Path(folder or os.environ.get("FLOCKLENS_PROJECT") or "flocklens-data").expanduser().resolve()


def exists(folder: str | Path | None = None) -> bool:
    return (locate(folder) / "project.json").exists()


def check_version(what: str, found: object, known: int) -> None:
    """Refuse stored data that a later release wrote."""
    if not isinstance(found, int) or found > known:
        raise FlocklensError(
            f"{what} has format version {found}, and this release reads up to {known}. Upgrade Flocklens."
        )


class Project:
    """Opens the project in `folder`, else `FLOCKLENS_PROJECT`, else `./flocklens-data`, and makes it if need be."""

    def __init__(self, folder: str | Path | None = None) -> None:
        self.path = locate(folder)
        self._lock = FileLock(self.path / ".lock", is_singleton=True)
        marker = self.path / "project.json"
        if not marker.exists():
            self._create(marker)
        try:
            version = json.loads(marker.read_text())["format_version"]
        except (ValueError, KeyError, TypeError) as error:
            raise FlocklensError(f"{marker} is damaged. Restore it from a copy of the project.") from error
        check_version(f"The project {self.path}", version, FORMAT_VERSION)

    def _create(self, marker: Path) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        names = {entry.name for entry in visible(self.path)}
        if names and "project.sqlite" not in names:
            raise FlocklensError(f"{self.path} holds other files and is no project. Give --project a new folder.")
        self.path.chmod(0o700)
        with self._lock:
            if marker.exists():
                return
            with self.database() as db:
                if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                    db.executescript(f"BEGIN; {TABLES} COMMIT;")
            if not (self.path / ".gitignore").exists():
                (self.path / ".gitignore").write_text("*\n")
            write_private(marker, json.dumps({"format_version": FORMAT_VERSION}))

    @contextmanager
    def lock(self) -> Iterator[None]:
        """The lock over writes and server starts. It can be nested, and dies with its process."""
        try:
            self._lock.acquire(timeout=1)
        except Timeout:
            say("Waiting for another command that is writing to this project...")
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    def is_locked(self) -> bool:
        """Whether another command is writing now."""
        try:
            with self._lock.acquire(timeout=0):
                return False
        except Timeout:
            return True

    def label_lock(self) -> BaseFileLock:
        """Held while labels are stored or copied to the graph, so that labelling never waits for a long job."""
        return FileLock(self.path / ".labels.lock", is_singleton=True)

    @contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        """One transaction on the project's own records: what was loaded, the labels, and what is up to date."""
        with closing(sqlite3.connect(self.path / "project.sqlite", timeout=60)) as db, db:
            yield db

    def loads(self) -> list[LoadedFile]:
        with self.database() as db:
            rows = db.execute("SELECT path, summary FROM loads ORDER BY batch, path").fetchall()
        return [LoadedFile(Path(path).name, json.loads(summary)["rejected"]) for path, summary in rows]

    def has_unfinished_load(self) -> bool:
        with self.database() as db:
            waiting = db.execute("SELECT 1 FROM loads WHERE NOT in_graph").fetchone()
            return bool(waiting or state.REMOVAL.get(db) or state.LOAD_ENDING.get(db))

    def place_of(self, path: Path) -> str:
        """How to store a resolved path: relative if it is in the project, which may move. `self.path /` undoes it."""
        return str(path.relative_to(self.path) if path.is_relative_to(self.path) else path)

    def note_copy(self, kind: str, path: Path) -> None:
        with self.database() as db:
            db.execute("REPLACE INTO copies VALUES (?, ?)", (str(path.resolve()), kind))

    def copies(self) -> list[Copy]:
        """Each copy that was noted, and the project's own models."""
        with self.database() as db:
            found = dict(db.execute("SELECT path, kind FROM copies ORDER BY path"))
        found |= {str(card.parent): "model" for card in sorted(self.path.glob("models/*/model.json"))}
        return [Copy(kind, path) for path, kind in found.items()]

    def require_finished_loads(self) -> None:
        if self.has_unfinished_load():
            raise FlocklensError(UNFINISHED)

    def scratch(self) -> AbstractContextManager[Path]:
        """A private temporary folder on the project's disk."""
        return scratch_in(self.path / "tmp")
