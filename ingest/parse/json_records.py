"""Cuts a JSON file into records, and maps the fields of those that are of no known format."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

from ingest import files
from ingest.columns import names
from ingest.fields.permalinks import permalink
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
_AUTHOR = ("screen_name", "user_id")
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
            found = _mapping(unknown := list(map(_with_root, unknown)), origin, options)
            if any(_listed_posts(each, _are_posts(found), found.has_words) for each in unknown):
                unfold = partial(_unfolded, are_posts=_are_posts(found), have_words=found.has_words)
                remarks = ["Only the comments were read, as their posts name no author."] if found.has_words else []
                first, pieces = unfold(first), map(unfold, pieces)
                found = _mapping(_unknown_records(first), origin, options)
                found = replace(found, remarks=found.remarks + remarks)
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


def _key(record: Any, *fields: str) -> str | None:
    """The first key that is named for one of `fields`."""
    keys = (key for key, held in record.items() if type(held) is not list) if type(record) is dict else ()
    return next((key for key in keys if set(names.fields(key)[:1]) & set(fields)), None)


def _with_root(record: Json) -> Json:
    """A post beside a list of others like it, as in `{"thread": {...}, "replies": [...]}`, becomes their holder."""
    lists = {key: held for key, held in record.items() if type(held) is list and held and type(held[0]) is dict}
    for root in record.values() if lists else ():
        for key, held in lists.items() if _key(root, *_AUTHOR) else ():
            if _key(root, "text") in held[0] and names.ideas(key) == {"replies"}:
                return root | {key: held}
    return record


def _listed_posts(record: Json, is_post: bool, has_words: bool) -> str | None:
    """The key under which a post lists its replies, an account its posts, or something else its comments."""
    for key, held in record.items():
        if type(held) is list and held and (text := _key(held[0], "text")):
            if is_post:  # the replies must fit the same columns
                fits = text in record and bool(_key(held[0], *_AUTHOR)) and bool(names.ideas(key) & {"replies", "?"})
            elif has_words:
                fits = "replies" in names.ideas(key) and bool(_key(held[0], *_AUTHOR))
            else:
                fits = bool(_key(record, *_AUTHOR) and names.ideas(key) & {"post", "posts"})
            if fits:
                return key
    return None


def _unfolded(content: Any, are_posts: bool, have_words: bool) -> list[tuple[int, str]]:
    """Each listed post as a record of its own, which names its parent or its author."""

    def within(record: Json, is_post: bool) -> Iterator[Json]:
        key = _listed_posts(record, is_post, have_words)
        listed, shared = record.pop(key) if key else [], Json()
        if is_post:
            yield record
            link = _key(record, "permalink")
            own = link if link and permalink(str(record[link])) else _key(record, "id")
            shared = {"parent_id": record[own]} if own else {"is_reply": True}
        elif not have_words:
            nested = (each for name, each in record.items() if type(each) is dict and names.ideas(name) == {"user"})
            details = (each for each in next(nested, record).items() if len(str(each[1])) < _MAX_DETAIL)
            shared = {"author": dict(islice(details, _MAX_DETAILS))}
        for post in listed:
            yield from within(shared | post, True)

    found = []
    for line, raw in numbered_json(content):
        try:
            record = _with_root(decode(raw))
            if are_posts or _listed_posts(record, False, have_words):
                found += [(line, json.dumps(each)) for each in within(record, are_posts)]
            elif [] not in record.values():  # or else its list is empty
                found.append((line, raw))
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


def _is_log(path: str, found: Recognised) -> bool:
    """Records with only an account and a time may be any events, unless their key says that they are posts."""
    fields = found.layout.positions.keys() if found.layout else set()
    is_bare = "created_at" in fields and fields <= {*_AUTHOR, "name", "created_at", "observed_at"}
    return is_bare and not names.ideas(path) & {"post", "posts", "text"}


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
                known[path] = found, _is_usable(batch, found) and not _is_log(path, found)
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
