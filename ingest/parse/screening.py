"""Removes private records from a file's JSON and rows, before any reader, mapping, preview or reject sees them."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ingest.fields import literals
from ingest.files.tables import Row
from ingest.readers import private
from ingest.readers.json_fields import nested
from ingest.records import MALFORMED, Damaged

_TEXT = re.compile(private.TEXT, re.IGNORECASE)
_OTHER_POST = re.compile(r"quot|repl|parent|root|pinned", re.IGNORECASE)  # keys under which a post holds another
_PROFILE_KEYS = ("description", "note", "about", "name", "display_name", "location")
_FIRST_RECORDS = 50  # are screened apart, since they are often all that is read to recognise a file
_ROWS_PER_BATCH = 500
_REMOVED = object()


def suspect(texts: Sequence[str]) -> list[bool]:
    """Whether each text may hold a private record. Nearly all texts are cleared here, without being parsed."""
    try:
        encoded = pa.array(texts, pa.large_binary())
    except UnicodeEncodeError:
        encoded = pa.array([text.encode(errors="replace") for text in texts], pa.large_binary())
    return pc.match_substring_regex(encoded, private.SIGN).to_pylist()


def records(numbered: Sequence[tuple[int, str]], decode: Callable[[str], Any]) -> Iterator[tuple[int, str]]:
    """Each JSON text without its private records, and a placeholder for each of those."""
    batches = numbered[:_FIRST_RECORDS], numbered[_FIRST_RECORDS:]
    verdicts = chain.from_iterable(suspect([raw for _, raw in batch]) for batch in batches)
    for (line, raw), is_suspect in zip(numbered, verdicts, strict=True):
        if not is_suspect:
            yield line, raw
            continue
        try:
            kept, count = _without_private(decode(raw))
            # What remains of an envelope or a page without its posts can still tell who wrote to whom.
            rest = [raw] if not count else [json.dumps(kept)] if _has_words(kept) else []
        except MALFORMED:
            rest, count = [private.DAMAGED_PLACEHOLDER], 0
        yield from ((line, each) for each in [private.PLACEHOLDER] * count + rest)


def rows(header: Sequence[str], given: Iterable[Row]) -> Iterator[Row]:
    """A private row loses its cells, and has `private.NAME` as its fault. So does a damaged row that may be private."""
    # Two columns may have one name, so each gets its position as a path.
    names = tuple(f"{at}.{name}" for at, name in enumerate(header))
    can_be_marked, has_visibility = private.can_be_marked(names), bool(private.named(names, private.VISIBILITY))
    for batch in _batches(given):
        for row, is_suspect in zip(batch, suspect([",".join(row.cells) for row in batch]), strict=True):
            cells = row.cells + [""] * (len(names) - len(row.cells))
            is_damaged = row.fault or any(cells[len(names) :])
            if (can_be_marked and private.is_marked(dict(zip(names, cells, strict=False)))) or (
                is_suspect and _without_private(cells)[1]
            ):
                yield Row(row.line, [], private.NAME)
            elif (is_damaged and (is_suspect or can_be_marked)) or (has_visibility and len(row.cells) < len(names)):
                yield Row(row.line, [], f"{row.fault or 'the row does not fit the header'}; {private.DAMAGED}")
            else:
                yield row


def _batches(given: Iterable[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    try:
        for row in given:
            batch.append(row)
            if len(batch) == _ROWS_PER_BATCH:
                yield batch
                batch = []
    except Damaged:
        yield batch  # the rows before the damage are good
        raise
    yield batch


def _without_private(value: Any) -> tuple[Any, int]:
    """The value without the private records in it, or `_REMOVED` if it is one, and how many were taken out."""
    if type(value) is str and value.lstrip().startswith(("{", "[", '"')) and suspect([value])[0]:
        inner = literals.parsed(value)
        if inner is None:  # either damaged JSON, or prose that begins with a bracket or a quotation
            return (_REMOVED, 1) if re.match(r"""[\s\[]*\{\s*["']""", value) else (value, 0)
        kept, count = _without_private(inner)
        return (value, 0) if not count else (json.dumps(kept) if _has_words(kept) else _REMOVED, count)
    if type(value) is list:
        items = [_without_private(item) for item in value]
        return [item for item, _ in items if item is not _REMOVED], sum(count for _, count in items)
    if type(value) is not dict:
        return value, 0
    if private.is_marked(value):
        return _REMOVED, 1
    fields = {key: _without_private(held) for key, held in value.items() if key != "birthdate"}
    count = sum(count for _, count in fields.values())
    # A boost or an envelope may repeat the words of what it holds. A post that quotes or answers has its own.
    wraps = any(held is _REMOVED and not _OTHER_POST.search(key) for key, (held, _) in fields.items())
    if wraps and any(_TEXT.fullmatch(key) and type(held) is str for key, held in value.items()):
        return _REMOVED, count
    return {key: held for key, (held, _) in fields.items() if held is not _REMOVED}, count


def _has_words(value: Any) -> bool:
    """Whether a post may be left in it: some field is named like a text, or is a sentence."""
    parts = (part for part in nested(value) if type(part) is dict)
    texts = ((key, held) for part in parts for key, held in part.items() if type(held) is str)
    return any(_TEXT.fullmatch(key) or (held.count(" ") > 2 and key not in _PROFILE_KEYS) for key, held in texts)
