"""Stores the records of each loaded file, and tracks which of them have reached the graph."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import duckdb

from cypher.errors import FlocklensError
from cypher.project import Project, integrity, state
from cypher.project.files import remove, writing_into
from cypher.project.state import Removal
from cypher.server.java import memory_share
from ingest import layouts
from ingest.files.input_file import Input
from ingest.options import Options
from ingest.parse.chunks import TABLES, schema
from ingest.parse.sources import origin_of
from ingest.parse.summary import READER, FileSummary

SMALL_PART = 2**14  # bytes. Opening such a file costs more than its rows, so those are read once and kept.
_FIRST_OPTIONS = ("encoding", "columns", "dates", "followers_of", "followed_by", "reverse_friend_edges")

# An id tells its platform: see readers/platforms.py.
_MACROS = r"""
    CREATE MACRO prefix_of(id) AS CASE WHEN NOT contains(id, ':') THEN '' ELSE
        regexp_extract(regexp_replace(id, '^(stub:text:|name:|made:)|^stub:(?:made:)?(.*):[a-z]+$', '\2'), '^[a-z]\w*:')
        END;
    CREATE MACRO platform_of(id) AS CASE
        WHEN NOT contains(id, ':') THEN if(id LIKE '@%.%', 'bluesky', 'x')
        WHEN prefix_of(id) IN ('did:', 'at:') THEN 'bluesky'
        ELSE coalesce(nullif(rtrim(prefix_of(id), ':'), ''), 'x') END;
    CREATE MACRO is_handle(id) AS if(contains(id, ':@'), regexp_matches(id, '^([a-z][a-z0-9_]*:)?@'), id LIKE '@%');
    CREATE MACRO name_in(id) AS if(is_handle(id), id[strpos(id, '@') + 1:], NULL);
    CREATE MACRO handle_of(id, screen_name) AS
        if(platform_of(id) = platform_of('@' || screen_name) OR platform_of(id) = 'x', '', platform_of(id) || ':')
        || '@' || lower(screen_name);
"""


def stamp(file: Input, options: Options) -> str:
    """A digest of the file's path, size and times, by which an unchanged file is recognised without being read."""
    found = file.path.stat()
    facts = [str(file.path.resolve()), found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns]
    return _digest(file, options, facts, READER)


def digests(
    project: Project | None, files: Sequence[Input], options: Options, reader: int = READER
) -> dict[Input, str]:
    """Each file's digest, which covers its content and everything else that changes how it is read."""
    known: dict[str, str] = {}
    if project:
        with project.database() as db:
            known = dict(db.execute("SELECT stamp, digest FROM loads"))

    @cache
    def content(path: Path) -> str:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    return {
        file: known.get(stamp(file, options)) or _digest(file, options, content(file.path), reader) for file in files
    }


def _digest(file: Input, options: Options, content: Any, reader: int) -> str:
    origin = origin_of(file, options)
    by_name: list[Any] = [origin.split, origin.group, origin.stem.lower() in ("label", "split")]
    if ".xml" in file.parts[-1].lower():  # PAN-19 names its authors so
        by_name.append(origin.stem)
    # Digests of version 1 must stay the same, to find its readings. It had no version and fewer options.
    given = {key: value for key, value in asdict(options).items() if value or key in _FIRST_OPTIONS}
    given |= {"layout": layouts.read(options.layout).as_toml()} if options.layout else {}
    parts = [content, file.members, file.detail, by_name, given, *([reader] if reader > 1 else [])]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def folder(project: Project, digest: str | Path) -> Path:
    """The folder of a file's records. An absolute path is returned as it is."""
    return project.path / "records" / digest


def summaries(where: Project | Connection) -> dict[str, FileSummary]:
    """What each stored file held, by digest."""
    with state.transaction(where) as db:
        rows = db.execute("SELECT digest, summary FROM loads")
        return {digest: FileSummary.from_stored(summary) for digest, summary in rows}


def add(db: Connection, project: Project, files: Sequence[tuple[Input, Path, FileSummary]], options: Options) -> None:
    """Keep (file, folder of records, summary) for each file, as one batch that has yet to reach the graph."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    (batch,) = db.execute("SELECT coalesce(max(batch), 0) + 1 FROM loads").fetchone()
    put_in_place(db, project, [records for _, records, _ in files])
    for file, records, summary in files:
        row = (records.name, batch, name_of(file), now, summary.stored(), stamp(file, options))
        db.execute("INSERT INTO loads (digest, batch, path, at, summary, stamp) VALUES (?, ?, ?, ?, ?, ?)", row)


def name_of(file: Input) -> str:
    return str(replace(file, path=file.path.resolve())).encode(errors="replace").decode()


def put_in_place(db: Connection, project: Project, folders: Sequence[Path]) -> None:
    """Move folders of records into the project, replacing any that are damaged or left by a killed load."""
    with writing_into(project.path / "records", first="") as staging:
        for records in folders:
            remove(folder(project, records.name))
            shutil.move(records, staging / records.name)  # `records` may be a link to another disk
    for records in folders:
        integrity.seal(db, folder(project, records.name))


def in_graph(project: Project) -> list[str]:
    with project.database() as db:
        return [digest for (digest,) in db.execute("SELECT digest FROM loads WHERE in_graph ORDER BY digest")]


def waiting(project: Project) -> list[list[str]]:
    """The batches that have not wholly reached the graph, oldest first."""
    with project.database() as db:
        rows = db.execute("SELECT group_concat(digest) FROM loads WHERE NOT in_graph GROUP BY batch ORDER BY batch")
        return [sorted(digests.split(",")) for (digests,) in rows]


def mark_in_graph(project: Project, digests: Sequence[str]) -> None:
    with project.database() as db:
        db.executemany("UPDATE loads SET in_graph = 1 WHERE digest = ?", ((digest,) for digest in digests))
        state.LOAD_ENDING.put(db, True)


def finish_removal(project: Project, removal: Removal) -> None:
    """Delete the old records once the graph no longer needs them. Each step is safe to repeat."""
    state.REMOVAL.put(project, replace(removal, written=True))
    for old in (folder(project, digest) for digest in removal.rewritten):
        if old.with_suffix(".new").exists():
            shutil.rmtree(old, ignore_errors=True)
            old.with_suffix(".new").rename(old)
        shutil.rmtree(old.with_suffix(".changed"), ignore_errors=True)
    for digest in removal.unloaded:
        shutil.rmtree(folder(project, digest), ignore_errors=True)
    with project.database() as db:
        db.executemany("DELETE FROM loads WHERE digest = ?", ((digest,) for digest in removal.unloaded))
        db.executemany("UPDATE loads SET in_graph = 1 WHERE digest = ?", ((digest,) for digest in removal.added))
        for digest in (*removal.unloaded, *removal.rewritten):
            integrity.seal(db, folder(project, digest))
        state.REMOVAL.put(db, None)
        state.LOAD_ENDING.put(db, True)


def start_over(project: Project) -> None:
    """Mark all records as one batch that has yet to reach the graph, because that is empty or a different one."""
    if removal := state.REMOVAL.get(project):
        finish_removal(project, removal)
    with project.database() as db:
        db.execute("UPDATE loads SET in_graph = 0, batch = (SELECT max(batch) FROM loads)")


@contextmanager
def engine(project: Project) -> Iterator[tuple[duckdb.DuckDBPyConnection, Path]]:
    """A DuckDB that spills to the project's disk, and a scratch folder."""
    with project.scratch() as scratch, engine_in(scratch) as db:
        yield db, scratch


@contextmanager
def engine_in(scratch: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    limits = {"memory_limit": f"{memory_share()}MB", "temp_directory": str(scratch / "spill")}
    try:
        with duckdb.connect(config={**limits, "autoinstall_known_extensions": "false"}) as db:
            db.execute(f"SET enable_progress_bar = false; {_MACROS}")
            yield db
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        raise FlocklensError(f"Could not merge the records; is the disk full? {error}") from error


def attach(db: duckdb.DuckDBPyConnection, project: Project, name: str, digests: Sequence[str | Path]) -> None:
    """Like `show`, for the stored records of the files with these digests."""
    show(db, name, [folder(project, digest) for digest in digests])


def show(db: duckdb.DuckDBPyConnection, name: str, folders: Sequence[Path]) -> None:
    """Show the records in some folders as the views `<name>_posts`, `<name>_profiles` and so on.

    A field that is newer than a record is null in it. Posts also have `file`, the name of their folder.
    """
    files = [path for each in folders for path in sorted(each.glob("*.parquet"))]
    for table, record in TABLES.items():
        parts = [path for path in files if path.name.startswith(f"{table}-")]
        relation = db.from_arrow(schema(record).empty_table())
        if table == "posts":
            relation = relation.project("*, '' AS file")
        if parts:
            stored = db.read_parquet(list(map(str, parts)), hive_partitioning=False, union_by_name=True, filename=True)
            present = {column: f'"{column}"' for column in stored.columns} | {"file": "parse_path(filename)[-2]"}
            columns = (
                present.get(column, f"NULL::{kind}") + f' AS "{column}"'
                for column, kind in zip(relation.columns, relation.types, strict=True)
            )
            relation = stored.project(", ".join(columns))
            if sum(path.stat().st_size for path in parts) < SMALL_PART * len(parts):
                relation = db.from_arrow(relation.to_arrow_table().combine_chunks())
        relation.create_view(f"{name}_{table}")
