"""Parses one chunk of a file into Parquet parts. This is what the worker processes run."""

import gc
import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from cypher.errors import Message
from ingest import files
from ingest.fields import values
from ingest.parse import rejects, screening
from ingest.parse.rejects import Reject
from ingest.readers import READERS, private
from ingest.readers.layouts import Layout
from ingest.readers.platforms import scoped
from ingest.records import (
    MALFORMED,
    BadRecord,
    Dropped,
    Edge,
    Features,
    Follow,
    Label,
    Listed,
    Origin,
    PassedOver,
    Post,
    Profile,
    Record,
    rejection,
)

TABLES: dict[str, Any] = {
    "profiles": Profile,
    "posts": Post,
    "follows": Follow,
    "edges": Edge,
    "features": Features,
    "labels": Label,
}
UNKNOWN = Message(("not a record of any format that Flocklens reads",))
REJECTS_SHOWN = 100  # per file; the project stores all of them
MAX_REJECTS = 100_000  # per chunk, because a tiny record's reason takes far more disk and time than the record
LAST_PART = 999_999  # the part number of the reject that says where a damaged file ends
_TOO_MANY = f"rejects are over the limit of {MAX_REJECTS:,} in {files.BLOCK // 2**20} MB, and the rest was not read"

_ARROW_TYPES = {str: pa.string(), int: pa.int64(), bool: pa.bool_(), list[str]: pa.list_(pa.string())}
_ARROW_TYPES |= {float: pa.float64(), list[float]: pa.list_(pa.float32())}
# Group 1 is a whole surrogate pair or any other escape, and is kept. The rest is an emoji that was cut in two.
_HALF_EMOJI = re.compile(r"(\\ud[89ab]..\\ud[c-f]..|\\[^u])|\\ud[89a-f]..", re.IGNORECASE)


def schema(record: Any) -> pa.Schema:
    return pa.schema(
        (name, _ARROW_TYPES[(get_args(kind) or (kind,))[0]]) for name, kind in record.__annotations__.items()
    )


@dataclass(frozen=True)
class Chunk:
    origin: Origin
    folder: Path
    number: int
    # JSON lines as (first line, text), or (line, JSON text) pairs, or a table's rows with their layout.
    content: Any
    layout: Layout | None = None
    mapping: Layout | None = None  # for JSON records of no known format


@dataclass
class Outcome:
    """Counts of what a chunk held, or of all chunks of a file."""

    formats: Counter[str] = field(default_factory=Counter)
    passed_over: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    rejected: int = 0
    rejects: list[tuple[int, Message]] = field(default_factory=list)  # the first of them
    given_up: tuple[int, Reject] | None = None  # the chunk in which reading stopped, and why

    def add(self, other: "Outcome") -> None:
        self.formats += other.formats
        self.passed_over += other.passed_over
        self.dropped += other.dropped
        self.rejected += other.rejected
        self.given_up = self.given_up or other.given_up
        self.rejects = sorted(self.rejects + other.rejects, key=lambda each: each[0])[:REJECTS_SHOWN]


def parse(chunk: Chunk) -> tuple[Path, Outcome]:
    """Write a chunk's records. A repeated run writes the same files, so a worker may die at any point."""
    # Records hold no reference cycles, and garbage collection took a third of the time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return chunk.folder, _parse(chunk)
    finally:
        if collecting:
            gc.enable()


def _parse(chunk: Chunk) -> Outcome:
    outcome, rejected = Outcome(), list[Reject]()
    found: dict[type, list[Any]] = {kind: [] for kind in (*TABLES.values(), Listed)}
    profiles: dict[tuple[Any, ...], Profile] = {}
    for line, raw in _numbered(chunk):
        if len(rejected) >= MAX_REJECTS:
            outcome.given_up = chunk.number, Reject(line, Message((_TOO_MANY,)), None)
            break
        try:
            name, records = _read(raw, chunk)
        except MALFORMED as error:
            name, records = "", [rejection(error)]
        usable = False
        for record in private.without_protected(records):
            if type(record) is Profile:
                # Every tweet repeats its author. Of profiles that differ only in time, keep the newest.
                other = profiles.setdefault(key := (record.id, record.has_profile, record[3:]), record)
                if other is not record and (record.observed_at or 0) > (other.observed_at or 0):
                    profiles[key] = record
                usable = True
            elif type(record) in found:
                found[type(record)].append(record)
                usable = True
            elif isinstance(record, BadRecord):
                rejected.append(Reject(line, record.message, raw.cells if chunk.layout else raw))
            elif isinstance(record, PassedOver):
                outcome.passed_over[record.what] += 1
            elif isinstance(record, Dropped):
                outcome.dropped[record.what] += 1
        if usable:
            outcome.formats[name] += 1

    found[Profile] = list(profiles.values())
    if subject := scoped(chunk.origin.platform, chunk.origin.subject):
        pairs = ((listed.account, subject) for listed in found[Listed])
        found[Follow] += [Follow(*pair) if chunk.origin.lists_followers else Follow(*pair[::-1]) for pair in pairs]
    for table, kind in TABLES.items():
        if found[kind]:
            write_part(chunk.folder, table, chunk.number, zip(*found[kind], strict=True))
    outcome.add(keep_rejects(chunk.folder, chunk.number, rejected))
    return outcome


def write_part(folder: Path, table: str, number: int, columns: Iterable[Any]) -> None:
    """Write records of one of `TABLES`, given as a column for each field."""
    records = pa.table(dict(zip(TABLES[table]._fields, columns, strict=True)), schema(TABLES[table]))
    path = folder / f"{table}-{number:06}.parquet"
    pq.write_table(records, path, compression="zstd", use_dictionary=False, write_statistics=False)


def drop_after(folder: Path, number: int) -> None:
    """Delete the parts that later chunks have written."""
    for part in list(folder.iterdir()):
        if int(part.stem.rpartition("-")[2]) > number:
            part.unlink()


def keep_rejects(folder: Path, number: int, rejected: list[Reject]) -> Outcome:
    rejects.write_part(folder, number, rejected)
    return Outcome(rejected=len(rejected), rejects=[(each.line, each.reason) for each in rejected[:REJECTS_SHOWN]])


def _numbered(chunk: Chunk) -> Iterable[tuple[int, Any]]:
    if chunk.layout:
        return ((row.line, row) for row in screening.rows(chunk.layout.header.cells, chunk.content))
    return numbered_json(chunk.content)


def numbered_json(content: Any) -> Iterable[tuple[int, str]]:
    """The JSON records of a chunk with their line numbers. Private ones are replaced by placeholders."""
    return screening.records(content if isinstance(content, list) else lines_of(*content), decode)


def lines_of(first: int, text: str) -> list[tuple[int, str]]:
    return [(number, line) for number, line in enumerate(text.split("\n"), first) if line and not line.isspace()]


def public_json(content: Any) -> Iterable[tuple[int, str]]:
    return (
        each for each in numbered_json(content) if each[1] not in (private.PLACEHOLDER, private.DAMAGED_PLACEHOLDER)
    )


def _read(raw: Any, chunk: Chunk) -> tuple[str, list[Record]]:
    if layout := chunk.layout:
        if raw.fault == private.NAME:
            return private.NAME, [PassedOver(private.NAME)]
        return layout.format.name, list(layout.format.read(layout.fields(raw), chunk.origin))
    record = decode(raw)
    if isinstance(record, dict):
        for reader in READERS:
            if reader.matches(record):
                return reader.NAME, list(reader.read(record, chunk.origin))
        if (mapping := chunk.mapping) and any(mapping.header.cells[at] in record for at in mapping.positions.values()):
            name = mapping.format.json_name or mapping.format.name
            return name, list(mapping.format.read(mapping.fields_of(record), chunk.origin))
    raise BadRecord(*UNKNOWN.cause)


def decode(raw: str) -> Any:
    try:
        return orjson.loads(raw)
    except orjson.JSONDecodeError as error:
        if "depth" in str(error) or "recursion" in str(error):
            raise BadRecord(files.TOO_DEEP) from None
    # Tolerate half an emoji, the BOM of a file that was appended to another, and a comma after the record.
    mended = _HALF_EMOJI.sub(lambda found: found[1] or r"\ufffd", values.decoded(raw)).strip("\ufeff, \t\0")
    try:
        # Also tolerate the NaN that Python writes for "missing", and unescaped control characters.
        return json.loads(mended, parse_constant=lambda _: None, strict=False)
    except ValueError as error:
        # The parser counts lines from the start of the record, which would mislead.
        detail = re.sub(r": line [0-9]+ column [0-9]+", "", str(error))
        raise BadRecord(
            f"not valid JSON{'' if mended.endswith('}') else ', and perhaps cut short'}: {detail}"
        ) from None
