"""Finds a table's header and what its columns mean, and checks the columns that a spreadsheet may have damaged."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from dataclasses import field as with_default
from functools import cached_property
from itertools import islice
from typing import Any

from cypher.errors import Option
from cypher.output.spreadsheet import unmarked
from ingest.fields import dates, ids, literals, values
from ingest.files.tables import Row, Table, as_cell
from ingest.options import Options
from ingest.records import BadRecord, Damaged, Origin, Record, TableFacts

# Each field, with the names that its column may have, best first.
Columns = dict[str, tuple[str, ...]]
REASON = "flocklens_reason"  # the first column of a file of rejected rows
SAMPLE = 400  # rows
SEARCHED = 10_000  # rows, for the columns that few of them fill


@dataclass(frozen=True)
class Format:
    name: str
    columns: Columns
    fits: Callable[[set[str], Origin], Any]  # whether a table with these fields is of this format
    read: Callable[[dict[str, str], Origin], Iterable[Record]]
    times: tuple[str, ...] = ()  # the fields that reach `read` as ISO 8601
    texts: tuple[str, ...] = ()  # the fields that keep their spaces, and may run over several lines
    ids: tuple[str, ...] = ()
    lenient: bool = False  # `read` parses the times itself, and copes with rounded ids
    json_name: str | None = None  # for a format whose columns Flocklens chooses: its name when the file is JSON


@dataclass(frozen=True)
class Layout:
    format: Format
    header: Row  # its line is 0 where the table has none
    delimiter: str
    positions: dict[str, int]
    facts: TableFacts = with_default(default_factory=TableFacts)
    paths: dict[str, tuple[str, ...]] = with_default(default_factory=dict)  # of fields inside a cell's object
    rounded: frozenset[str] = frozenset()  # the fields whose long ids look whole, and are not
    prefixed: frozenset[str] = frozenset()  # the fields with an `x` before each id, as R's rtweet writes them

    def column(self, field: str) -> str:
        return ".".join((self.header.cells[self.positions[field]].strip(), *self.paths.get(field, ())))

    @cached_property
    def _holds_rejects(self) -> bool:
        return REASON in self.header.cells

    def rows(self, table: Table) -> Iterable[Row]:
        """The rows below the header, without the repeated headers of files that were concatenated."""
        repeated = [cell.strip() for cell in self.header.cells] if self.header.line else None
        return (
            row
            for row in _rejoined(table.rows(self.delimiter, self.header.line), len(self.header.cells))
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
        return self.picked(cells)

    def fields_of(self, record: dict[str, Any]) -> dict[str, str]:
        """For a JSON record, whose keys are the header."""
        return self.picked([record.get(key) for key in self.header.cells])

    def picked(self, cells: Sequence[Any]) -> dict[str, str]:
        format, found = self.format, dict[str, str]()
        opened: dict[int, Any] = {}
        for field, at in self.positions.items():
            value = cells[at] if at < len(cells) else ""
            if field in self.paths:
                if at not in opened:
                    opened[at] = literals.parsed(values.decoded(value)) if type(value) is str else value
                value = literals.at_path(opened[at], self.paths[field])
            cell = values.decoded(as_cell(value))
            if field not in format.texts:
                cell = "" if (cell := cell.strip()) in values.EMPTY_CELLS else cell
                if "\n" in cell and self.delimiter and field not in self.paths:
                    raise BadRecord(f"{field} runs over {cell.count(chr(10)) + 1} lines; is a quote left open?")
                if cell and field in format.times and not format.lenient:
                    cell = dates.as_iso(cell.strip("\"'"), field, self.facts.date_order)
            if field in self.prefixed:
                cell = re.sub(r"\bx(?=\d)", "", cell)
            if field in self.rounded and 15 < len(id := ids.unwrapped(cell)) < 25 and id.isdecimal():
                cell = f"{id}.0"  # as other rounded ids look
            if " " in field:  # a further column: part of a list, or else for the rows that the first leaves empty
                field = field.partition(" ")[0]
                is_list = field.endswith(("urls", "hashtags", "mentions"))
                cell = f"{found.get(field, '')} {cell}".strip() if is_list else found.get(field) or cell
            found[field] = cell
        return found


def _rejoined(rows: Iterable[Row], width: int) -> Iterator[Row]:
    """Join the lines of a row whose text has a line break and no quotes. The next line then begins with words."""
    start = None
    try:
        for row in rows:
            if start and len(start.cells) + len(row.cells) <= width + 1 and " " in row.cells[0] and not row.fault:
                row = Row(start.line, [*start.cells[:-1], f"{start.cells[-1]}\n{row.cells[0]}", *row.cells[1:]])
            elif start:
                yield start
            may_go_on = 1 < len(row.cells) < width and not row.fault and " " not in row.cells[0]
            if not (start := row if may_go_on and len(row.cells[-1]) < values.MAX_TEXT else None):
                yield row
    except Damaged:
        yield from [start] if start else ()
        raise
    yield from [start] if start else ()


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
    if "text" in known and "permalink" in known and re.fullmatch(r"item:[a-z][a-z0-9_]{0,31}", name):
        return name
    plain = plain_name(name)
    return name if name in known else next((field for field in known if plain in known[field]), None)


def _choose(names: list[str], known: Columns, mapping: dict[str, str]) -> dict[str, str] | None:
    chosen = {}
    for given, column in mapping.items():
        if not (field := field_for(given, known)) or (column and plain_name(column) not in names):
            return None
        chosen[field] = plain_name(column)
    free = {name.replace(".", ""): name for name in names} | {name: name for name in names}
    for field, usual in known.items():
        found = next((free[name] for name in usual if name in free and free[name] not in chosen.values()), None)
        if found and field not in chosen:
            chosen[field] = found
    return {field: name for field, name in chosen.items() if name}


def checked(layout: Layout, table: Table, options: Options) -> Layout:
    """Check for rounded ids and settle the order of dates. Both show only in a whole column."""
    sample = sample_of(layout.rows(table))
    rounded = [field for field in layout.format.ids if ids.are_rounded(_column(sample, layout, [field]))]
    if rounded and not layout.format.lenient:
        example = max(_column(sample, layout, rounded[:1]), key=len)
        how = "by a program that took it for a number" if example[15:].strip("0") else "to 15 digits by a spreadsheet"
        raise Damaged(
            sample[0].line,
            f"every {layout.column(rounded[0])}, such as {example}, was rounded {how}; export ids as text",
        )
    order, times = options.dates or layout.facts.date_order, layout.format.times
    if not order and (times := tuple(t for t in times if any(map(dates.order_of, _column(sample, layout, [t]))))):
        order = date_order(_column(layout.rows(table), layout, times), sample[0].line)
    return replace(layout, rounded=layout.rounded | set(rounded), facts=layout.facts._replace(date_order=order))


def date_order(cells: Iterable[str], line: int) -> str | None:
    """The order that all dates fit. If they fit several, only the user can tell."""
    examples, fit_year_first = dict[str | None, str](), True
    for cell in filter(None, cells):
        examples[dates.order_of(cell)] = cell
        fit_year_first = fit_year_first and dates.may_be_year_first(cell)
    orders = [each for each in dates.ORDERS if each in examples]
    readings = list(dates.ORDERS[:2]) if "either" in examples and len(orders) != 1 else orders[:1]
    if len(readings := readings + ["year-first"] * (fit_year_first and bool(readings))) > 1:
        example = examples.get("either") or examples[readings[0]]
        options = [part for each in readings for part in (" or ", Option("dates", each))][1:]
        raise Damaged(line, f"dates such as {example!r:.60} could be {' or '.join(readings)}; give ", *options)
    return orders[0] if len(orders) == 1 else None


def _until_damaged(rows: Iterable[Row]) -> Iterator[Row]:
    with suppress(Damaged):  # which is reported when the file is read
        yield from rows


def sample_of(rows: Iterable[Row]) -> list[Row]:
    return list(islice(_until_damaged(rows), SAMPLE))


def wide_sample_of(rows: Iterable[Row]) -> list[Row]:
    """The first rows, and a few later ones for each column that those leave empty."""

    def filled(row: Row) -> set[int]:
        return {at for at, cell in enumerate(row.cells) if cell not in values.EMPTY_CELLS and cell != "[]"}

    good = (row for row in islice(_until_damaged(rows), SEARCHED) if not row.fault)
    sample = list(islice(good, SAMPLE))
    seen = Counter(at for row in sample for at in filled(row))
    always = {at for at, count in seen.items() if count == len(sample)}
    rare = {at for at in range(max((len(row.cells) for row in sample), default=0)) if seen[at] < 3}
    for row in good if rare else ():
        if (has := filled(row)) & rare and always <= has and len(sample) < 2 * SAMPLE:  # or its cells may be shifted
            sample.append(row)
            seen.update(has)
            rare = {at for at in rare if seen[at] < 3}
    return sample


def _column(rows: Iterable[Row], layout: Layout, fields: Iterable[str]) -> Iterator[str]:
    places = [layout.positions[field] for field in fields if field in layout.positions and field not in layout.paths]
    return (row.cells[at].strip() for row in _until_damaged(rows) for at in places if at < len(row.cells))


def widest(table: Table) -> tuple[str, Row]:
    """The first line that splits into most cells: the likeliest header."""
    return max(table.head, key=lambda split: sum(map(bool, split[1].cells)), default=(",", Row(1, [])))
