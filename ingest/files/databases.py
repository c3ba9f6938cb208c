"""Reads the tables of an SQLite file. Nothing is written to the file or beside it, and its views are never run."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ingest import files
from ingest.files.input_file import Input
from ingest.records import Damaged, reading

MAX_PACKED = 2**30  # bytes; a compressed database is unpacked in memory
_START = b"SQLite format 3\0"


def is_database(file: Input) -> bool:
    with suppress(Damaged), file.unpacked() as (stream, _), reading(1):  # which is reported when the file is read
        return stream.read(len(_START)) == _START
    return False


def tables(file: Input) -> list[str]:
    """The names of the tables that have rows."""
    with _connected(file) as db:
        query = "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name"
        names = [name.decode() for (name,) in db.execute(query)]
        return [name for name in names if _select(db, name).fetchone()]


def rows(file: Input) -> Iterator[Any]:
    """The names of the columns of the table `file.detail`, and then its rows."""
    with _connected(file) as db:
        cursor = _select(db, file.detail)
        yield [column[0] for column in cursor.description]
        yield from cursor


def _select(db: sqlite3.Connection, table: str) -> sqlite3.Cursor:
    return db.execute('SELECT * FROM "{}"'.format(table.replace('"', '""')))


@contextmanager
def _connected(file: Input) -> Iterator[sqlite3.Connection]:
    log = Path(f"{file.path}-wal")
    if log.exists() and log.stat().st_size:
        raise Damaged(
            1,
            f"its latest rows are still in {log.name}; close the program that writes it, "
            "or load a copy made with sqlite3's .backup",
        )
    with file.open() as raw:
        is_packed = bool(file.members) or raw.read(len(_START)) != _START
    address = ":memory:" if is_packed else f"{file.path.absolute().as_uri()}?immutable=1"
    with reading(1), closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as db:
        if is_packed:
            with file.unpacked() as (stream, _):
                content = bytearray(stream.read(MAX_PACKED + 1))
            if len(content) > MAX_PACKED:
                raise Damaged(1, f"the database unpacks to over {MAX_PACKED // 2**30} GB; unpack it first")
            content[18:20] = b"\1\1"  # SQLite opens no database in memory that is marked as having a write-ahead log
            db.deserialize(content)
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, files.MAX_RECORD)
        db.text_factory = bytes  # so that bytes which do not decode spoil only their own row
        yield db
