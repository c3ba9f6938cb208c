"""A column's first values, and what they look like."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from ingest.columns import names
from ingest.fields import dates, ids, literals, values
from ingest.fields.permalinks import PLACEHOLDERS, Permalink, permalink
from ingest.files.tables import as_cell
from ingest.readers.row_accounts import handle
from ingest.records import BadRecord

MOST = 0.8  # of a column's values: a few bad cells do not change what it is
MAX_DEPTH = 6
MAX_COLUMNS = 2000
_LOOKED_AT = 2000  # characters of a cell
_NOTHING = {*values.EMPTY_CELLS, "[]", "{}"}
_WHOLE_FLOAT = re.compile(r"\A(\d{1,9})\.0+\Z")  # as pandas writes a column of numbers that has a gap
_WORD = re.compile(r"(?<!\S)(?!\W{0,3}http)\S*?[^\W\d]")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff]")  # scripts without spaces between words


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    at: int
    path: tuple[str, ...]  # within its cell
    cells: list[str]  # one for each row, "" where it is empty

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.filled)

    @property
    def ideas(self) -> frozenset[str]:
        return names.ideas(self.name)

    @property
    def is_numbered(self) -> bool:
        """One of many like it in the same record."""
        return bool(re.search(r"(?<![^./])\d+[./]|[./]\d+$|_\d+_", self.name))

    @property
    def repeats(self) -> bool:
        return len(self.distinct) < MOST * len(self.filled)

    @property
    def examples(self) -> str:
        return ", ".join(repr(cell[:40]) for cell in list(dict.fromkeys(self.filled))[:2])

    def groups(self, key: "Column") -> list[list[str]]:
        """The values of the rows that share a `key`, for each key that comes more than once."""
        found = defaultdict(list)
        for cell, each in zip(self.cells, key.cells, strict=True):
            if cell and each and each.lower() not in PLACEHOLDERS:
                found[each].append(cell)
        return [cells for cells in found.values() if len(cells) > 1]

    def varies_within(self, key: "Column") -> bool | None:
        """Whether rows with the same `key` mostly differ in this column. None if no key comes twice."""
        varying = share(len(set(cells)) > 1 for cells in self.groups(key))
        return None if varying is None else varying > 0.5

    @property
    def is_full(self) -> bool:
        return len(self.filled) >= MOST * len(self.cells)

    def mostly(self, test: Callable[[str], Any], share: float = MOST) -> bool:
        """False if it is empty."""
        allowed = (1 - share) * len(self.filled) + 1e-9
        for cell in self.filled:
            if not test(cell) and (allowed := allowed - 1) < 0:
                return False
        return bool(self.filled)

    def matches(self, pattern: str, share: float = MOST) -> bool:
        return self.mostly(re.compile(pattern, re.DOTALL).fullmatch, share)

    @cached_property
    def links(self) -> list[Permalink | None]:
        return list(map(permalink, self.cells))

    @cached_property
    def is_rtweets(self) -> bool:
        """R's rtweet writes an `x` before each id."""
        return self.matches(r"x\d{4,}(?: x\d+)*", 1)

    @cached_property
    def ids(self) -> list[str]:
        return [ids.unwrapped(cell.removeprefix("x") if self.is_rtweets else cell) for cell in self.cells]

    @cached_property
    def is_rounded(self) -> bool:
        return any(map(ids.is_float, self.filled)) or ids.are_rounded(self.ids)

    @cached_property
    def is_time(self) -> bool:
        return self.mostly(dates.plausible, 0.6)

    @cached_property
    def has_clock(self) -> bool:
        return self.matches(r".*\d:\d\d.*|[\d.,]{9,}") and not self.matches(r".*00:00:00\S*", 1)

    @cached_property
    def tells_zone(self) -> bool:
        is_named = re.search("utc|gmt", self.name.lower())
        return bool(is_named) or self.matches(
            r"1[\d.]{9,}|.*\d(?:Z|[+-]\d\d:?\d\d| [+-]\d\d:?\d\d| (?![AP]M)[A-Z]{3,4})\b.*"
        )

    @cached_property
    def counts_rows(self) -> bool:
        """Whether it numbers the rows, as a spreadsheet or a scraper's loop does."""
        if len(self.filled) < 3 or not self.matches(r"\d{1,7}", 0.95):
            return False
        numbers = [int(cell) for cell in self.filled if cell.isdecimal() and len(cell) < 8]
        return (numbers[0] < 2 or len(numbers) > 9) and (share(b == a + 1 for a, b in pairwise(numbers)) or 0) > 0.95

    @cached_property
    def is_flag(self) -> bool:
        return self.mostly(lambda cell: reads(values.flag, cell), 0.98)

    @cached_property
    def is_prose(self) -> bool:
        return self.mostly(_is_prose, 0.5) and not self.is_time

    @cached_property
    def is_handle(self) -> bool:
        # Many display names have a handle's shape, so nearly all must.
        shaped = self.mostly(lambda cell: handle(cell) or cell.lower() in PLACEHOLDERS, 0.9)
        return shaped and not self.matches(r"[\d.eE+-]+|(?i:true|false)|did:.*|UC[\w-]{22}")

    @cached_property
    def is_surely_handle(self) -> bool:
        """Unlike the words of a category, or serial numbers, or hashes."""
        return (
            self.is_handle
            and len(self.distinct) >= max(2, min(len(self.filled) / 10, 20))
            and self.matches(r".*(?:[\d_]|[a-z][A-Z]|\.bsky\.).*", 0.3)
            and not self.matches(r"[A-Za-z]{0,8}[_-]?\d+|[\da-f-]{8,}|[A-Z_]+")
            and (len(self.distinct) < 10 or len(set(map(len, self.distinct))) > 2)
        )


def share(outcomes: Iterable[bool]) -> float | None:
    counted = Counter(outcomes)
    return counted[True] / counted.total() if counted else None


def reads(convert: Callable[[str, str], Any], cell: str) -> bool:
    try:
        convert(cell, "")
    except BadRecord:
        return False
    return True


def _is_prose(cell: str) -> bool:
    words = len(_WORD.findall(cell[:200])) + len(_UNSPACED.findall(cell[:200])) / 2
    return cell[:2] not in ("[{", "['", '["', "{'", '{"', "<a") and words >= 3


def columns(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[Column]:
    """Each field of the objects that a column holds is a column too, such as `user.id`."""
    found: list[Column] = []
    for at, name in enumerate(header[:MAX_COLUMNS]):
        for column in _within(
            name.strip().encode(errors="replace").decode(), at, (), [row[at] if at < len(row) else None for row in rows]
        ):
            if len(found) >= MAX_COLUMNS:
                return found
            found.append(column)
    return found


def _within(name: str, at: int, path: tuple[str, ...], held: list[Any]) -> Iterator[Column]:
    opened = [literals.parsed(each) if type(each) is str and each[:2] in ("{'", '{"') else each for each in held]
    objects = [each for each in opened if type(each) is dict]
    if len(objects) * 2 > sum(each not in _NOTHING if type(each) is str else each is not None for each in opened):
        for key in dict.fromkeys(key for each in objects for key in each) if len(path) < MAX_DEPTH else ():
            inner = [each.get(key) if type(each) is dict else None for each in opened]
            yield from _within(f"{name}.{key}", at, (*path, key), inner)
    else:
        cells = (_WHOLE_FLOAT.sub(r"\1", as_cell(each).strip()[:_LOOKED_AT]) for each in held)
        yield Column(name, at, path, ["" if cell in _NOTHING else cell for cell in cells])
