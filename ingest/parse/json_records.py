"""Cuts a JSON file into records, and finds a mapping for those that no reader claims."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from ingest import files
from ingest.files import wrapped
from ingest.files.inputs import Input
from ingest.files.tables import Row
from ingest.options import Options
from ingest.parse import recognising
from ingest.parse.chunks import decode, numbered_json
from ingest.parse.recognising import Recognised
from ingest.readers import READERS
from ingest.readers.layouts import SAMPLE, SEARCHED
from ingest.records import MALFORMED, Damaged, Origin

Json = dict[str, Any]
_NATIVE = 20  # records: if a file begins with so many that readers claim, it needs no mapping


def read(file: Input, is_array: bool, origin: Origin, options: Options) -> Iterator[tuple[Any, int, Recognised]]:
    """Each piece comes with the position in the file."""
    cut: Any = files.objects if is_array else files.whole_lines
    with files.open_text(file, options.encoding) as (text, position):
        pieces, first, is_whole = cut(files.blocks(text)), [], True
        try:
            first = list(islice(filter(None, pieces), 1))
        except Damaged as damage:  # perhaps a wrapper that is too large for one record
            is_whole, fault = False, damage
        strangers = _unclaimed(numbered_json(first[0])) if first else []
        found = _mapping(strangers, origin, options)
        could_be_wrapper = not is_whole or (strangers and not (found.layout and "text" in found.layout.positions))
        if not (could_be_wrapper and _wraps_records(file, origin, options)):
            if not is_whole:
                raise fault
            yield from ((piece, position(), found) for piece in chain(first, pieces))
            return
    yield from _under_keys(file, origin, options)


def _is_claimed(record: Json) -> bool:
    with suppress(*MALFORMED):
        return any(reader.matches(record) for reader in READERS)
    return True


def _unclaimed(numbered: Iterable[tuple[int, str]]) -> list[Json]:
    """The first of them, and later ones that fill a field for the first time."""
    found: list[Json] = []
    filled: set[str] = set()
    for number, (_, raw) in enumerate(islice(numbered, SEARCHED)):
        if number == _NATIVE and not found:
            break
        with suppress(*MALFORMED):
            if isinstance(record := decode(raw), dict) and not _is_claimed(record):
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


def _is_usable(batch: list[tuple[int, str]], found: Recognised) -> bool:
    if found.layout:
        return True
    with suppress(*MALFORMED):
        return _is_claimed(decode(batch[0][1]))
    return False


def _wraps_records(file: Input, origin: Origin, options: Options) -> bool:
    """Whether the file is an object whose first arrays hold anything that can be read, or could be with --map."""
    with files.open_text(file, options.encoding) as (text, _), suppress(Damaged):
        for path, batch in islice(wrapped.records(files.blocks(text)), wrapped.MAX_KEYS):
            found = _mapping(_unclaimed(batch), origin, options)
            if not path and not _is_object(file, options):
                return False
            if _is_usable(batch, found) or found.has_words:
                return True
    return False


def _is_object(file: Input, options: Options) -> bool:
    with files.open_text(file, options.encoding) as (text, _):
        return next(files.blocks(text, 1), (1, ""))[1].lstrip().startswith("{")


def _under_keys(file: Input, origin: Origin, options: Options) -> Iterator[tuple[Any, int, Recognised]]:
    known: dict[str, tuple[Recognised, bool]] = {}
    with files.open_text(file, options.encoding) as (text, position):
        for path, batch in wrapped.records(files.blocks(text)):
            if path not in known:
                found = _mapping(_unclaimed(batch), origin, options)
                known[path] = found, _is_usable(batch, found)
                if not known[path][1] and found.has_words:
                    raise Damaged(batch[0][0], f"the records under {path} can't be read: {found.refusal}")
            found, is_usable = known[path]
            if is_usable:
                yield batch, position(), found
            else:
                remark = f"The records under {path} are neither posts nor accounts, and were not read."
                yield [], position(), Recognised(remarks=[remark])
