"""The header and the first rows of an edge list or of a table of features."""

import csv
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from cypher.errors import Option
from ingest.fields import numbers, values
from ingest.files.tables import HEADER_WITHIN, Row, Table
from ingest.readers import layouts
from ingest.readers.layouts import REASON, Columns, plain_name
from ingest.records import BadRecord

ENOUGH = 0.8  # the share of a column's first cells that must be accounts, or numbers, for the column to count as such
# The plain names of columns of labels or splits, and of those that only number the rows.
ANSWERS = {"label", "labels", "class", "y", "target", "split", "fold", "group", "bot", "isbot", "stance"}
ROW_NUMBERS = {"", "unnamed0", "index", "level0", plain_name(REASON)}
_COMMENT = re.compile(r"[#%](\s|$)")  # as in the files of SNAP and KONECT


class Unfit(BadRecord):
    """The table is not of the kind that the user said."""


@dataclass(frozen=True)
class Sample:
    delimiter: str
    header: Row
    rows: list[list[str]]
    is_named: bool  # the header has known names, and so is surely no row of data

    @property
    def has_decimal_commas(self) -> bool:
        return numbers.has_decimal_commas({cell for row in self.rows for cell in row}, self.delimiter)

    def column(self, at: int) -> list[str]:
        """The cells that are not empty."""
        cells = (row[at].strip() for row in self.rows if at < len(row))
        return [cell for cell in cells if cell not in values.EMPTY_CELLS]

    def holds(self, at: int, read: Callable[[str, str], Any]) -> bool:
        """Whether `read` takes enough of a column's cells."""
        cells, good = self.column(at), 0
        for cell in cells:
            with suppress(BadRecord):
                read(cell, "")
                good += 1
        return bool(cells) and good >= ENOUGH * len(cells)

    def named(self, known: Columns, mapping: dict[str, str]) -> dict[str, int]:
        """The position of each field's column: the one that the user names, or else one with a usual name."""
        names = [plain_name(cell) for cell in self.header.cells]
        given: dict[str, int | None] = {}
        for name, column in mapping.items():
            if not (field := layouts.field_for(name, known)):
                raise Unfit(Option("map"), f" takes the fields {', '.join(known)} here, and not {name}")
            if column and plain_name(column) not in names:
                raise self.unfit(Option("map"), f" names {column}")
            given[field] = names.index(plain_name(column)) if column else None
        for field, usual in known.items():
            free = (names.index(name) for name in usual if name in names and names.index(name) not in given.values())
            given.setdefault(field, next(free, None))
        return {field: at for field, at in given.items() if at is not None}

    def unfit(self, *why: str | Option) -> Unfit:
        columns = ", ".join(self.header.cells).encode(errors="replace").decode()
        return Unfit(f"its columns are {columns:.300}, and ", *why)


def sample_of(table: Table, known: Columns, mapping: dict[str, str], needed: int) -> Sample:
    """The header is the first line that names `needed` fields. Without one, it is the first line of several cells."""
    if table.source.kind == "text" and table.start.lstrip().startswith(("{", "[")):
        raise Unfit("it is JSON, and edges and features are read from tables, such as CSV or Parquet")
    if not (head := _of_several_cells(table.head) or _of_several_cells(_split_at_spaces(table))):
        raise Unfit("it is not a table of two columns or more")
    wanted = {*map(plain_name, mapping.values()), *(name for names in known.values() for name in names)} - {""}
    headers = [split for split in head if len(wanted.intersection(map(plain_name, split[1].cells))) >= needed]
    delimiter, header = min(headers or head, key=lambda split: (split[1].line, -len(split[1].cells)))
    rows = [row.cells for row in layouts.wide_sample_of(table.rows(delimiter, header.line))]
    return Sample(delimiter, header, rows, bool(headers))


def _of_several_cells(splits: list[tuple[str, Row]]) -> list[tuple[str, Row]]:
    return [(delimiter, row) for delimiter, row in splits if len(row.cells) > 1 and not _COMMENT.match(row.cells[0])]


def _split_at_spaces(table: Table) -> list[tuple[str, Row]]:
    lines = islice(table.start.split("\n"), HEADER_WITHIN) if table.source.kind == "text" else ()
    cells = (next(csv.reader([line.rstrip()], delimiter=" "), []) for line in lines)
    return [(" ", Row(number, each)) for number, each in enumerate(cells, 1)]
