"""Parses one chunk of a file into Parquet parts. This is what the worker processes run."""

import gc
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from ingest import tables
from ingest.readers import READERS, follows
from ingest.records import MALFORMED, BadRecord, Follow, Label, PassedOver, Post, Profile, Record, reason

TABLES: dict[str, Any] = {"profiles": Profile, "posts": Post, "follows": Follow, "labels": Label}
UNKNOWN = "not a record of any format that Flocklens reads"

_ARROW_TYPES = {str: pa.string(), int: pa.int64(), bool: pa.bool_(), list[str]: pa.list_(pa.string())}
# A whole pair or any other escape (kept), else half a pair: an emoji that was cut in two.
_HALF_EMOJI = re.compile(r"(\\ud[89ab]..\\ud[c-f]..|\\[^u])|\\ud[89a-f]..", re.IGNORECASE)


def schema(record: Any) -> pa.Schema:
    return pa.schema(
        (name, _ARROW_TYPES[(get_args(kind) or (kind,))[0]]) for name, kind in record.__annotations__.items()
    )


@dataclass(frozen=True)
class Chunk:
    file: str  # the name, which gives TwiBot-20's split
    folder: Path
    number: int
    # JSON lines as (first line, text), or (line, JSON text) pairs, or (line, cells) pairs with their layout.
    content: Any
    layout: tables.Layout | None = None


@dataclass
class Outcome:
    """What some part of a file held."""

    formats: Counter[str] = field(default_factory=Counter)
    passed_over: Counter[str] = field(default_factory=Counter)
    rejects: list[tuple[int, str]] = field(default_factory=list)


def parse(chunk: Chunk) -> tuple[Path, Outcome]:
    # Records hold no cycles, and the collector's passes over them took a third of the time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return _parse(chunk)
    finally:
        if collecting:
            gc.enable()


def _parse(chunk: Chunk) -> tuple[Path, Outcome]:
    outcome = Outcome()
    found: dict[type, list[Any]] = defaultdict(list)
    for line, raw in _numbered(chunk.content):
        try:
            name, records = _read(raw, chunk)
        except MALFORMED as error:
            outcome.rejects.append((line, reason(error)))
            continue
        usable = False
        for record in records:
            if isinstance(record, BadRecord):
                outcome.rejects.append((line, str(record)))
            elif isinstance(record, PassedOver):
                outcome.passed_over[record.what] += 1
            else:
                found[type(record)].append(record)
                usable = True
        if usable:
            outcome.formats[name] += 1

    found[Profile] = _latest_of_each(found[Profile])
    for table, kind in TABLES.items():
        if found[kind]:
            columns = dict(zip(kind._fields, zip(*found[kind], strict=True), strict=True))
            path = chunk.folder / f"{table}-{chunk.number:06}.parquet"
            pq.write_table(pa.table(columns, schema(kind)), path, compression="zstd", write_statistics=False)
    return chunk.folder, outcome


def _numbered(content: Any) -> Iterable[tuple[int, Any]]:
    if isinstance(content, list):
        return content
    first, text = content
    return ((number, line) for number, line in enumerate(text.split("\n"), first) if line and not line.isspace())


def _read(raw: Any, chunk: Chunk) -> tuple[str, list[Record]]:
    if chunk.layout:
        return follows.NAME, list(follows.read(tables.fields(raw, chunk.layout)))
    record = _decode(raw)
    if isinstance(record, dict):
        for reader in READERS:
            if reader.matches(record):
                return reader.NAME, list(reader.read(record, chunk.file))
    raise BadRecord(UNKNOWN)


def _decode(raw: str) -> Any:
    try:
        return orjson.loads(raw)
    except orjson.JSONDecodeError:
        tables.require_decoded(raw)
    # Half an emoji, the BOM of a file that was appended to another, and a comma after the record cost nothing.
    mended = _HALF_EMOJI.sub(lambda found: found[1] or r"\ufffd", raw).strip("\ufeff, \t")
    try:
        return json.loads(mended, parse_constant=lambda _: None)  # nor does the NaN that Python writes for "missing"
    except ValueError as error:
        # Its own line and column count from the start of the record, and would mislead.
        raise BadRecord(f"not valid JSON: {re.sub(r': line [0-9]+ column [0-9]+', '', str(error))}") from None


def _latest_of_each(profiles: list[Profile]) -> list[Profile]:
    """Every tweet repeats its author. Of copies that differ only in time, the newest says all that they do."""
    latest: dict[tuple[Any, ...], Profile] = {}
    for profile in profiles:
        key = profile[:2] + profile[3:]
        other = latest.setdefault(key, profile)
        if (profile.observed_at or 0) > (other.observed_at or 0):
            latest[key] = profile
    return list(latest.values())
