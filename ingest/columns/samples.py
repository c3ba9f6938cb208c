"""A column's first values, and what they look like."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ingest.fields import dates, ids, literals, values
from ingest.fields.permalinks import PLACEHOLDERS, Permalink, permalink
from ingest.files.tables import as_cell
from ingest.records import BadRecord

MOST = 0.8  # of a column's values: a few bad cells do not change what it is
MAX_DEPTH = 6
MAX_COLUMNS = 2000
_LOOKED_AT = 2000  # characters of a cell
_NOTHING = {*values.EMPTY_CELLS, "[]", "{}"}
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
    def is_numbered(self) -> bool:
        """One of many like it in the same record."""
        return bool(self.path) and any(map(str.isdigit, self.name.split(".")))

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
        return self.mostly(lambda cell: time_in(cell, dates.order_of(cell)), 0.6)

    @cached_property
    def is_flag(self) -> bool:
        return self.mostly(lambda cell: reads(values.flag, cell))

    @cached_property
    def is_prose(self) -> bool:
        return self.mostly(_is_prose, 0.5) and not self.is_time

    @cached_property
    def is_handle(self) -> bool:
        # Many display names have a handle's shape, so nearly all must.
        shaped = self.mostly(lambda cell: values.is_handle(cell) or cell.lower() in PLACEHOLDERS, 0.9)
        return shaped and not self.matches(r"[\d.eE+-]+|(?i:true|false)|did:.*")


def reads(convert: Callable[[str, str], Any], cell: str) -> bool:
    try:
        convert(cell, "")
    except BadRecord:
        return False
    return True


def time_in(cell: str, order: str | None) -> int | None:
    """Whatever its zone is called."""
    try:
        return dates.parsed(cell, "", order, "+00:00") if len(cell) < 70 and re.search(r"\d\d", cell) else None
    except BadRecord:
        return None


def _is_prose(cell: str) -> bool:
    return cell[:2] not in ("[{", "['", '["', "{'", '{"') and len(cell.split()) + len(_UNSPACED.findall(cell)) / 2 >= 3


def columns(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[Column]:
    """Each field of the objects that a column holds is a column too, such as `user.id`."""
    found: list[Column] = []
    for at, name in enumerate(names[:MAX_COLUMNS]):
        for column in _within(name.strip(), at, (), [row[at] if at < len(row) else None for row in rows]):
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
        cells = (as_cell(each).strip()[:_LOOKED_AT] for each in held)
        yield Column(name, at, path, ["" if cell in _NOTHING else cell for cell in cells])
