"""Finds a table's header and what its columns mean, and checks the columns that a spreadsheet may have spoilt."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from cypher.output.spreadsheet import unmarked
from ingest.fields import dates, values
from ingest.files.tables import Row, Table
from ingest.options import Options
from ingest.records import BadRecord, Damaged, Origin, Record

# Each field, with the names that its column may have, best first.
Columns = dict[str, tuple[str, ...]]
REASON = "flocklens_reason"  # the first column of a file of rejected rows
SAMPLE = 200  # rows


@dataclass(frozen=True)
class Format:
    name: str
    columns: Columns
    fits: Callable[[set[str], Origin], Any]  # whether a table with these fields is of this format
    read: Callable[[dict[str, str], Origin], Iterable[Record]]
    times: tuple[str, ...] = ()  # the fields that reach `read` as ISO 8601
    texts: tuple[str, ...] = ()  # the fields that keep their spaces, and may run over several lines
    ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class Layout:
    format: Format
    header: Row  # its line is 0 where the table has none
    delimiter: str
    positions: dict[str, int]
    date_order: str | None = None

    @cached_property
    def _holds_rejects(self) -> bool:
        return REASON in self.header.cells

    def rows(self, table: Table) -> Iterable[Row]:
        """Files that were joined repeat their header."""
        repeated = [cell.strip() for cell in self.header.cells] if self.header.line else None
        return (
            row
            for row in table.rows(self.delimiter, self.header.line)
            if not repeated
            or row.cells[-1].strip() != repeated[-1]
            or [c.strip("\ufeff ") for c in row.cells] != repeated
        )

    def fields(self, row: Row) -> dict[str, str]:
        cells, width = row.cells, len(self.header.cells)
        if row.fault:
            raise BadRecord(row.fault)
        if len(cells) > width and any(map(str.strip, cells[width:])):
            raise BadRecord(f"the row has {len(cells)} cells, and the header {width}")
        if self._holds_rejects:
            cells = [re.sub(r"^'(?=\d{16,}$)", "", unmarked(cell)) for cell in cells]
        found = {}
        for field, at in self.positions.items():
            cell = values.decoded(cells[at]) if at < len(cells) else ""
            if field not in self.format.texts:
                cell = "" if (cell := cell.strip()) in values.EMPTY_CELLS else cell
                if "\n" in cell:
                    raise BadRecord(f"{field} runs over {cell.count(chr(10)) + 1} lines; is a quote left open?")
                if cell and field in self.format.times:
                    cell = dates.as_iso(cell.strip("\"'"), field, self.date_order)
            found[field] = cell
        return found


def plain_name(cell: str) -> str:
    """Letter case, spaces and underscores do not tell columns apart. A dot does: `author.id` is not `author_id`."""
    return re.sub(r"[^\w.]|_", "", cell.casefold())


def columns(**names: str) -> Columns:
    """Each field may have its own name, and any of those given for it."""
    return {field: tuple(dict.fromkeys(map(plain_name, [*others.split(), field]))) for field, others in names.items()}


def find(table: Table, formats: Sequence[Format], origin: Origin, mapping: dict[str, str]) -> Layout | None:
    """The first line that is the header of one of `formats`. It must have all columns that `mapping` names."""
    for delimiter, header in table.head:
        names = [plain_name(cell) for cell in header.cells]
        for format in formats:
            chosen = _choose(names, format.columns, mapping)
            if chosen and format.fits(set(chosen), origin):
                if twice := [name for name in chosen.values() if names.count(name) > 1]:
                    cell = header.cells[names.index(twice[0])].strip()
                    raise Damaged(header.line, f"two columns are named {cell}; rename or remove one")
                return Layout(format, header, delimiter, {field: names.index(name) for field, name in chosen.items()})
    return None


def field_for(name: str, known: Columns) -> str | None:
    """The field that a user means by one of its names."""
    plain = plain_name(name)
    return name if name in known else next((field for field in known if plain in known[field]), None)


def _choose(names: list[str], known: Columns, mapping: dict[str, str]) -> dict[str, str] | None:
    chosen = {}
    for given, column in mapping.items():
        if not (field := field_for(given, known)) or plain_name(column) not in names:
            return None
        chosen[field] = plain_name(column)
    free = {name.replace(".", ""): name for name in names} | {name: name for name in names}
    for field, usual in known.items():
        found = next((free[name] for name in usual if name in free and free[name] not in chosen.values()), None)
        if found and field not in chosen:
            chosen[field] = found
    return chosen


def checked(layout: Layout, table: Table, options: Options) -> Layout:
    """Some damage and some doubt show in a column only, and not in any one cell."""
    sample = sample_of(layout.rows(table))
    for field in layout.format.ids:
        long = {cell for cell in _column(sample, layout, [field]) if cell.isdigit() and len(cell) > 15}
        zeros = "".join(cell[15:] for cell in long)
        if (
            len(zeros) >= 8
            and not zeros.strip("0")
            and len(long) > 1
            and all(cell[:15].count("0") < 8 for cell in long)
        ):
            name = layout.header.cells[layout.positions[field]].strip()
            raise Damaged(
                sample[0].line,
                f"every {name}, such as {min(long)}, was rounded to 15 digits by a spreadsheet; export ids as text",
            )
    if options.dates or not any(map(dates.order_of, _column(sample, layout, layout.format.times))):
        return replace(layout, date_order=options.dates)
    examples = {dates.order_of(cell): cell for cell in _column(layout.rows(table), layout, layout.format.times)}
    orders = sorted(examples.keys() & {"day-first", "month-first"}, key=str)
    if "either" in examples and len(orders) != 1:
        raise Damaged(
            sample[0].line,
            f"dates such as {examples['either']!r:.60} could be day-first or month-first; "
            "give --dates day-first or --dates month-first",
        )
    return replace(layout, date_order=orders[0] if len(orders) == 1 else None)


def _until_damaged(rows: Iterable[Row]) -> Iterator[Row]:
    with suppress(Damaged):  # which is reported when the file is read
        yield from rows


def sample_of(rows: Iterable[Row]) -> list[Row]:
    return list(islice(_until_damaged(rows), SAMPLE))


def _column(rows: Iterable[Row], layout: Layout, fields: Iterable[str]) -> Iterator[str]:
    places = [layout.positions[field] for field in fields if field in layout.positions]
    return (row.cells[at].strip() for row in _until_damaged(rows) for at in places if at < len(row.cells))


def widest(table: Table) -> tuple[str, Row]:
    """The first line that splits into most cells: the likeliest header."""
    return max(table.head, key=lambda split: sum(map(bool, split[1].cells)), default=(",", Row(1, [])))
