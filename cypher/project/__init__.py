"""A project: the folder that holds one investigation."""

import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from cypher.errors import REFRESH, FlocklensError, Message, Option, Remedy
from cypher.output.progress import say
from cypher.project import database, state
from cypher.project.files import LITTER, SCRATCH, WINDOWS_DEVICE, scratch_in, write_private
from cypher.wording import counted

FORMAT_VERSION = 3
UNFINISHED = Message(
    ("A load, unload or forget is running or was interrupted, so the graph is incomplete.",),
    Remedy(REFRESH.command, "to finish it"),
)
Turn = Callable[[], AbstractContextManager[None]]
_turn: ContextVar[Turn | None] = ContextVar("turn", default=None)


@dataclass(frozen=True)
class LoadedFile:
    name: str
    rejected: int  # records


@dataclass(frozen=True)
class Copy:
    kind: str
    path: str


# What Flocklens keeps in a project's folder.
_OURS = re.compile(
    r"project\.(json|.*sqlite.*)|records|neo4j|password|dashboard-token|models|results|audits|reports|studies|cache|jobs"
    rf"|tmp|own-writes-.*\.jsonl|\.gitignore|\.(\w+\.)?lock|{re.escape(SCRATCH)}.*"
)


def others_in(folder: Path) -> list[Path]:
    """The files in a project's folder that Flocklens did not put there."""
    return sorted(path for path in folder.glob("*") if not _OURS.fullmatch(path.name) and path.name not in LITTER)


def locate(folder: str | Path | None = None) -> Path:
    """Where the project is, whether or not it exists yet."""
    return Path(folder or os.environ.get("FLOCKLENS_PROJECT") or "flocklens-data").expanduser().resolve()


def exists(folder: str | Path | None = None) -> bool:
    return any((locate(folder) / name).exists() for name in ("project.json", database.SAFE_COPY))


def check_version(what: str, found: object, known: int) -> None:
    """Refuse stored data that a later release wrote."""
    if not isinstance(found, int) or found > known:
        raise FlocklensError(
            f"{what} has format version {found}, and this release reads up to {known}. Upgrade Flocklens."
        )


@contextmanager
def writing_in_turn(turn: Turn) -> Iterator[None]:
    """For threads that share one hold of a project's lock. In the block, this thread's `lock` waits for `turn`."""
    token = _turn.set(turn)
    try:
        yield
    finally:
        _turn.reset(token)


class Project:
    """Opens the project in `folder`, else `FLOCKLENS_PROJECT`, else `./flocklens-data`, and makes it if need be."""

    def __init__(self, folder: str | Path | None = None, *, checked: bool = True) -> None:
        """Without `checked`, the project may be damaged. Use that only to stop its server or to replace it."""
        self.path = locate(folder)
        self._lock = FileLock(self.path / ".lock", is_singleton=True)
        if checked:
            self._open(self.path / "project.json")

    def _open(self, marker: Path) -> None:
        if not marker.exists():
            self._create(marker)
        try:
            version = json.loads(marker.read_bytes())["format_version"]
        except (ValueError, KeyError, TypeError) as error:
            if not any((self.path / name).exists() for name in (database.FILE, database.SAFE_COPY)):
                raise self._no_project() from error
            raise FlocklensError(f"{marker} is damaged. Delete it, and the next command writes it again.") from error
        check_version(f"The project {self.path}", version, FORMAT_VERSION)
        self.format_version: int = version  # an earlier one is upgraded by the next load or refresh
        with self.database() as db:
            state.DATA_REVISION.get(db)  # so that damage shows before any work
            db.executescript(database.TABLES)
            if not (self.path / database.SAFE_COPY).exists():
                database.keep_safe_copy(db, self.path)

    def _no_project(self) -> FlocklensError:
        cause = f"{self.path} holds other files and is no project. Choose a new folder with "
        return FlocklensError(cause, Option("project"), ".")

    def _create(self, marker: Path) -> None:
        """Create the project in an empty folder, finish an interrupted creation, or write a lost `project.json`."""
        begun = (".lock", database.FILE, f"{database.FILE}-journal") if (self.path / ".lock").exists() else ()
        is_empty = all(path.name in (*LITTER, *begun) for path in self.path.glob("*"))
        if not is_empty and not any(
            database.is_whole(self.path / name) for name in (database.FILE, database.SAFE_COPY)
        ):
            raise self._no_project()
        self.path.mkdir(0o700, parents=True, exist_ok=True)  # Windows heeds this mode, and not chmod's
        self.path.chmod(0o700)
        with self._lock:
            if marker.exists():
                return
            with self.database() as db:
                if not db.execute("SELECT 1 FROM sqlite_master").fetchone() and not exists(self.path):
                    db.executescript(f"BEGIN; {database.TABLES} COMMIT;")
            if not (self.path / ".gitignore").exists():
                (self.path / ".gitignore").write_bytes(b"*\n")
            self.mark(1 if self.loads() else FORMAT_VERSION)  # an upgrade does no harm where it is not needed

    def mark(self, version: int) -> None:
        write_private(self.path / "project.json", json.dumps({"format_version": version}))
        self.format_version = version

    @contextmanager
    def lock(self, write: bool = True) -> Iterator[None]:
        """The lock over writes and server starts. It can be nested, and is released if its process dies.

        Without `write`, the caller only keeps other commands from writing, and needs no turn among its own threads.
        """
        if turn := _turn.get():
            with turn() if write else nullcontext():
                yield
            return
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

    def database(self, safe_copy: bool = True) -> AbstractContextManager[sqlite3.Connection]:
        """One transaction on the project's SQLite file: what was loaded, the labels, and what is up to date."""
        return database.transaction(self.path, safe_copy)

    def loads(self) -> list[LoadedFile]:
        with self.database() as db:
            rows = db.execute("SELECT path, summary FROM loads ORDER BY batch, path").fetchall()
        return [LoadedFile(Path(path).name, json.loads(summary)["rejected"]) for path, summary in rows]

    def rejects_warning(self) -> Message | None:
        """A warning that an analysis lacks the records that were rejected, if any were."""
        loads = sorted((load for load in self.loads() if load.rejected), key=lambda load: -load.rejected)
        if not loads:
            return None
        files = f"{loads[0].name} and {counted(len(loads) - 1, 'more file')}" if len(loads) > 1 else loads[0].name
        rejected = sum(load.rejected for load in loads)
        return Message((f"This analysis lacks {rejected:,} records that were rejected when {files} loaded.",))

    def has_unfinished_load(self) -> bool:
        with self.database() as db:
            waiting = db.execute("SELECT 1 FROM loads WHERE NOT in_graph").fetchone()
            return bool(waiting or state.REMOVAL.get(db) or state.LOAD_ENDING.get(db) or state.ERASURE_DUE.get(db))

    def place_of(self, path: Path) -> str:
        """A resolved path as it is stored: relative if in the project, which may move. `self.path /` resolves it."""
        return str(path.relative_to(self.path) if path.is_relative_to(self.path) else path)

    def model_folder(self, task: str) -> Path:
        """A task named like a Windows device gets a hyphen, which no task's own name has."""
        return self.path / "models" / (f"{task}-" if WINDOWS_DEVICE.match(task) else task)

    def note_copy(self, kind: str, path: Path) -> None:
        with self.database() as db:
            db.execute("REPLACE INTO copies VALUES (?, ?)", (self.place_of(path.resolve()), kind))

    def copies(self) -> list[Copy]:
        """The exports, reports, backups and models that were written from the project and still exist."""
        with self.database() as db:
            found = {str(self.path / path): kind for path, kind in db.execute("SELECT * FROM copies ORDER BY path")}
        found |= {str(card.parent): "model" for card in sorted(self.path.glob("models/*/model.json"))}
        return [Copy(kind, path) for path, kind in found.items() if Path(path).exists()]

    def require_finished_loads(self) -> None:
        if self.has_unfinished_load():
            raise UNFINISHED.as_error()

    def require_no_erasure_since(self, erasure: str) -> None:
        if state.ERASURE.get(self) != erasure:
            raise FlocklensError(
                "Posts or accounts were removed while this command ran, so its result was discarded. Run it again."
            )

    def snapshots(self) -> list[Path]:
        """The cached copies of the graph. `export` is that of release 0.1."""
        found = self.path.glob("cache/snapshot-" + "[0-9a-f]" * 16)
        return [*found, *(manifest.parent for manifest in self.path.glob("cache/export/manifest.json"))]

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A private temporary folder on the project's disk. `ingest forget` takes it away, even while it is in use."""
        erasure = state.ERASURE.get(self)
        with scratch_in(self.path / "tmp") as folder:
            try:
                yield folder
            except Exception:
                self.require_no_erasure_since(erasure)
                raise
