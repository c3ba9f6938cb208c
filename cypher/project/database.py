"""The project's SQLite file, and a safe copy of it, since the labels and audits in it can't be made again."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from cypher.errors import Message, Remedy
from cypher.project.files import writing

FILE, SAFE_COPY, DAMAGED = "project.sqlite", "project.safe-copy.sqlite", "project.damaged-"
# Other errors, such as a full or failing disk, say nothing about the file.
_DAMAGE_CODES = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# Opening a project creates the tables that it lacks.
TABLES = """
CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
-- A file whose records are in records/<digest>. Files that went to the graph together share a batch.
CREATE TABLE IF NOT EXISTS loads (
    digest TEXT PRIMARY KEY, batch INTEGER NOT NULL, in_graph INTEGER NOT NULL DEFAULT 0,
    path TEXT NOT NULL, at TEXT NOT NULL, summary TEXT NOT NULL,
    stamp TEXT NOT NULL -- of the file's place, size and times, so that it is recognised without being read
);
-- A file of labels, or one label from the dashboard. A withdrawn import stays here, but does not count.
CREATE TABLE IF NOT EXISTS label_imports (
    id INTEGER PRIMARY KEY, task TEXT NOT NULL, source TEXT NOT NULL, at TEXT NOT NULL,
    saw_scores INTEGER NOT NULL DEFAULT 0, withdrawn_at TEXT
);
CREATE TABLE IF NOT EXISTS annotations (
    import INTEGER NOT NULL REFERENCES label_imports, account TEXT NOT NULL, annotator TEXT NOT NULL,
    label TEXT, "group" TEXT, split TEXT
);
CREATE INDEX IF NOT EXISTS annotations_by_import ON annotations (import);
-- The id behind each @handle that an annotation names, while exactly one id has held it.
CREATE TABLE IF NOT EXISTS aliases (handle TEXT PRIMARY KEY, account TEXT NOT NULL);
-- An annotation belongs to an audit if its account is in the sample, it came after `last_import`, and it was made
-- without seeing scores. Such annotations never train a model.
CREATE TABLE IF NOT EXISTS audits (
    id INTEGER PRIMARY KEY, task TEXT NOT NULL, at TEXT NOT NULL, size INTEGER NOT NULL, details TEXT NOT NULL,
    last_import INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS audited (
    audit INTEGER NOT NULL REFERENCES audits, position INTEGER NOT NULL, account TEXT NOT NULL, prediction TEXT,
    PRIMARY KEY (audit, account)
);
-- SHA-256 of the accounts and posts that were erased on request, to keep them out of later loads.
CREATE TABLE IF NOT EXISTS forgotten (hash TEXT PRIMARY KEY) WITHOUT ROWID;
-- What was written elsewhere and names accounts: exports, models, reports and backups.
CREATE TABLE IF NOT EXISTS copies (path TEXT PRIMARY KEY, kind TEXT NOT NULL);
"""


@contextmanager
def transaction(folder: Path, safe_copy: bool = True) -> Iterator[sqlite3.Connection]:
    """A transaction that changes anything renews the safe copy. Damage is an error, and puts that copy in place.

    Turn `safe_copy` off only for a change whose loss would be harmless.
    """
    try:
        with closing(sqlite3.connect(folder / FILE, timeout=60)) as db:
            with db:
                yield db
            if safe_copy and db.total_changes:
                keep_safe_copy(db, folder)
    except sqlite3.DatabaseError as error:
        if "locked" not in str(error) and not is_whole(folder / FILE):
            raise _fall_back(folder).after(f"{folder / FILE} is damaged ({error}). ").as_error() from error
        raise


def keep_safe_copy(db: sqlite3.Connection, folder: Path) -> None:
    """VACUUM reads every row, so damage never reaches the copy. On a full disk, the earlier copy stays."""
    full_disk = suppress(OSError, sqlite3.OperationalError)
    with FileLock(folder / ".copy.lock"), full_disk, writing(folder / SAFE_COPY) as staged:
        db.execute("VACUUM INTO ?", (str(staged),))


def is_whole(path: Path) -> bool:
    """Whether a file is a project's database, and undamaged."""
    if not path.is_file():
        return False
    try:
        with closing(sqlite3.connect(path, timeout=60)) as db:
            db.execute("SELECT 1 FROM state, annotations, audited LIMIT 0")
            return db.execute("PRAGMA quick_check").fetchone() == ("ok",)
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode & 0xFF not in _DAMAGE_CODES


def _fall_back(folder: Path) -> Message:
    """Put the safe copy in the place of the damaged file, and say what was done."""
    with FileLock(folder / ".copy.lock"):
        if not is_whole(folder / SAFE_COPY):
            return Message(
                ("There is no safe copy of it.",), Remedy(("cypher", "restore", "BACKUP"), "to bring the project back")
            )
        aside = folder / f"{DAMAGED}{datetime.now(UTC):%Y%m%d-%H%M%S}.sqlite"
        if not is_whole(folder / FILE):  # another command may have replaced it already
            shutil.copyfile(folder / FILE, aside)
            (folder / f"{FILE}-journal").unlink(missing_ok=True)
            with writing(folder / FILE) as staged:
                shutil.copyfile(folder / SAFE_COPY, staged)
    made = datetime.fromtimestamp((folder / SAFE_COPY).stat().st_mtime, UTC)
    cause = (
        f"Its safe copy of {made:%Y-%m-%d %H:%M} UTC, with the labels and audits, has taken its place, and the damaged "
        f"file is now {aside.name}. Try again."
    )
    return Message((cause,))
