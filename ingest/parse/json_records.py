"""Cuts a JSON file into records, and maps the fields of those that are of no known format."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from ingest import files
from ingest.columns import names
from ingest.files import wrapped
from ingest.files.input_file import Input
from ingest.files.tables import Row
from ingest.options import Options
from ingest.parse import recognising
from ingest.parse.chunks import decode, numbered_json, public_json
from ingest.parse.recognising import Recognised
from ingest.readers import READERS
from ingest.readers.layouts import SAMPLE, SEARCHED
from ingest.records import MALFORMED, Damaged, Origin

Json = dict[str, Any]
_MAX_DETAILS, _MAX_DETAIL = 60, 500  # an account's fields, and characters in each, as every post repeats them
_ENOUGH_KNOWN = 20  # a file that begins with this many records of known formats needs no mapping


def read(file: Input, is_array: bool, origin: Origin, options: Options) -> Iterator[tuple[Any, int, Recognised]]:
    """Yields each piece of the file with the position after it, and with the mapping of its unknown records."""
    cut: Any = files.objects if is_array else files.whole_lines
    with files.open_text(file, options.encoding) as (text, position):
        pieces = cut(files.blocks(text))
        try:
            first: Any = next(filter(None, pieces), [])
        except Damaged:  # perhaps one object that wraps all records, and so is too large or cut short
            if not _wraps_records(file, False, origin, options):
                raise
            yield from _under_keys(file, origin, options)
            return
        unknown, found = _unknown_records(first), Recognised()
        if unknown and _has_known(first):
            with suppress(Damaged):  # a few odd records must not stop the others from loading
                found = _mapping(unknown, origin, options)
        elif unknown:
            if len(unknown) == 1 and (rows := _transposed(unknown[0])):
                first, unknown = rows, _unknown_records(rows)
            found = _mapping(unknown, origin, options)
            if not _are_posts(found) and (key := _key_of_timelines(unknown)):
                first, pieces = _timelines(first, key), (_timelines(piece, key) for piece in pieces)
                found = _mapping(_unknown_records(first), origin, options)
            elif not (_are_posts(found) or found.has_words) and _wraps_records(
                file, bool(found.layout), origin, options
            ):
                ahead: Any = []  # a last line without its newline is a piece of its own
                with suppress(Damaged):
                    ahead = next(filter(None, pieces), [])
                if not _has_known(ahead):
                    yield from _under_keys(file, origin, options)
                    return
                pieces = chain([ahead], pieces)
        yield from ((piece, position(), found) for piece in chain([first], pieces))


def _are_posts(found: Recognised) -> bool:
    return bool(found.layout and "text" in found.layout.positions)


def _key_of_timelines(records: list[Json]) -> str | None:
    """If each record is an account with a list of its posts, the key of that list."""

    def has(record: Any, field: str) -> bool:
        return type(record) is dict and any(
            names.fields(key)[:1] == [field] for key in record if type(record[key]) is not list
        )

    lists = (
        (key, held)
        for record in records
        if has(record, "screen_name") or has(record, "user_id")
        for key, held in record.items()
    )
    return next(
        (
            key
            for key, held in lists
            if type(held) is list and held and "post" in " ".join(names.ideas(key)) and has(held[0], "text")
        ),
        None,
    )


def _timelines(content: Any, key: str) -> list[tuple[int, str]]:
    """Each post as a record of its own, with the account as its author."""
    found = []
    for line, raw in numbered_json(content):
        try:
            account = decode(raw)
            posts = account.pop(key) or ()
            author = next(
                (each for name, each in account.items() if type(each) is dict and names.ideas(name) == {"user"}),
                account,
            )
            author = {name: value for name, value in author.items() if len(str(value)) < _MAX_DETAIL}
            author = dict(islice(author.items(), _MAX_DETAILS))
            found += [(line, json.dumps({"author": author} | post)) for post in posts]
        except MALFORMED:
            found.append((line, raw))
    return found


def _transposed(record: Json) -> list[tuple[int, str]]:
    """The rows of a table as pandas writes it by default: an object for each column, with the rows' numbers as keys."""
    columns = list(record.values())
    if not columns or not all(type(each) is dict and each.keys() == columns[0].keys() for each in columns):
        return []
    if not all(map(str.isdigit, columns[0])):
        return []
    return [(1, json.dumps({name: cells[row] for name, cells in record.items()})) for row in columns[0]]


def _is_known(record: Json) -> bool:
    with suppress(*MALFORMED):
        return any(reader.matches(record) for reader in READERS)
    return True


def _unknown_records(content: Any) -> list[Json]:
    """A sample of the records of no known format: the first ones, and later ones that fill a new field."""
    found: list[Json] = []
    filled: set[str] = set()
    for number, (_, raw) in enumerate(islice(public_json(content), SEARCHED)):
        if number == _ENOUGH_KNOWN and not found:
            break
        with suppress(*MALFORMED):
            if isinstance(record := decode(raw), dict) and not _is_known(record):
                keys = {key for key, value in record.items() if value}
                if len(found) < SAMPLE or (not keys <= filled and len(found) < 2 * SAMPLE):
                    found.append(record)
                    filled |= keys
    return found


def _mapping(records: list[Json], origin: Origin, options: Options) -> Recognised:
    if not records:
        return Recognised()
    keys = list(islice(dict.fromkeys(key for record in records for key in record), 2000))
    rows = [[record.get(key) for key in keys] for record in records]
    return recognising.recognise_records(Row(0, keys), rows, origin, options)


def _has_known(content: Any) -> bool:
    for _, raw in islice(public_json(content), SAMPLE):
        with suppress(*MALFORMED):
            if isinstance(record := decode(raw), dict) and _is_known(record):
                return True
    return False


def _is_usable(batch: list[tuple[int, str]], found: Recognised) -> bool:
    return bool(found.layout) or _has_known(batch)


def _wraps_records(file: Input, only_posts: bool, origin: Origin, options: Options) -> bool:
    """Whether the file is an object whose first arrays hold records that can be read, or could be mapped."""
    with files.open_text(file, options.encoding) as (text, _position), suppress(Damaged):
        blocks = files.blocks(text)
        if not (first := next(blocks, (1, "")))[1].lstrip().startswith("{"):
            return False
        for _, batch in islice(wrapped.records(chain([first], blocks)), wrapped.MAX_KEYS):
            found = _mapping(_unknown_records(batch), origin, options)
            if (
                _are_posts(found)
                or (not only_posts and not any(public_json(batch)))
                or (not only_posts and (_is_usable(batch, found) or found.has_words))
            ):
                return True
    return False


def _under_keys(file: Input, origin: Origin, options: Options) -> Iterator[tuple[Any, int, Recognised]]:
    known: dict[str, tuple[Recognised, bool]] = {}
    with files.open_text(file, options.encoding) as (text, position):
        for path, batch in wrapped.records(files.blocks(text)):
            if path not in known and not any(public_json(batch)):  # only private ones, which are counted
                yield batch, position(), Recognised()
                continue
            if path not in known:
                found = _mapping(_unknown_records(batch), origin, options)
                known[path] = found, _is_usable(batch, found)
                if not known[path][1] and found.has_words and found.refusal:
                    raise Damaged(
                        batch[0][0],
                        f"the records under {path} can't be read: ",
                        *found.refusal.cause,
                        remedy=found.refusal.remedy,
                    )
            found, is_usable = known[path]
            if is_usable:
                yield batch, position(), found
            else:
                remark = f"The records under {path} are neither posts nor accounts, and were not read."
                yield [], position(), Recognised(remarks=[remark])
