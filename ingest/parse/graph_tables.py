"""Chooses the columns of an edge list or of a table of features. The user has said which of the two a table is."""

import csv
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from cypher.errors import Option
from cypher.wording import counted
from ingest.fields import ids, numbers, values
from ingest.files.tables import HEADER_WITHIN, Row, Table
from ingest.options import Options
from ingest.parse.recognising import Recognised
from ingest.readers import edge_lists, feature_tables, layouts
from ingest.readers.layouts import REASON, Columns, Layout, plain_name
from ingest.records import BadRecord, Damaged

ENOUGH = 0.8  # the share of a column's first cells that must be accounts, or numbers, for the column to count as such
MIN_TIME = 10**8  # an unnamed column of numbers this large holds Unix times or ids, and no weights
_COMMENT = re.compile(r"[#%](\s|$)")  # as in the files of SNAP and KONECT
_HEADER_WORDS = re.compile(
    r"(\w*_)?(id|name|user|handle|account|author|node|follower|followee|followed|retweeter|retweeted)s?", re.IGNORECASE
)
_ANSWERS = {"label", "labels", "class", "y", "target", "split", "fold", "group", "bot", "isbot", "stance"}
_ROW_NUMBERS = {"", "unnamed0", "index", "level0", plain_name(REASON)}


class _Unfit(BadRecord):
    """The table is not of the kind that the user said."""


@dataclass(frozen=True)
class _Sample:
    delimiter: str
    header: Row
    rows: list[list[str]]

    @property
    def has_decimal_commas(self) -> bool:
        return numbers.has_decimal_commas((cell for row in self.rows for cell in row if "," in cell), self.delimiter)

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
                raise _Unfit(Option("map"), f" takes the fields {', '.join(known)} here, and not {name}")
            if column and plain_name(column) not in names:
                raise self.unfit(Option("map"), f" names {column}")
            given[field] = names.index(plain_name(column)) if column else None
        for field, usual in known.items():
            free = (names.index(name) for name in usual if name in names and names.index(name) not in given.values())
            given.setdefault(field, next(free, None))
        return {field: at for field, at in given.items() if at is not None}

    def unfit(self, *why: str | Option) -> _Unfit:
        columns = ", ".join(self.header.cells).encode(errors="replace").decode()
        return _Unfit(f"its columns are {columns:.300}, and ", *why)


def recognise(table: Table, options: Options) -> Recognised:
    try:
        sample = _sample(table, options)
        layout, remarks = (
            _edges(sample, table, options.relation, options) if options.relation else _features(sample, options)
        )
    except _Unfit as unfit:
        return Recognised(refusal=unfit.message)
    return Recognised(layouts.checked(layout, table, options), bool(options.columns), remarks)


def _sample(table: Table, options: Options) -> _Sample:
    """The header is the first line that names the accounts' columns. Without one, it is the first of several cells."""
    if table.source.kind == "text" and table.start.lstrip().startswith(("{", "[")):
        raise _Unfit("it is JSON, and edges and features are read from tables, such as CSV or Parquet")
    head = [split for split in table.head if len(split[1].cells) > 1] or _split_at_spaces(table)
    if not (head := [(delimiter, row) for delimiter, row in head if not _COMMENT.match(row.cells[0])]):
        head = [(delimiter, row) for delimiter, row in _split_at_spaces(table) if not _COMMENT.match(row.cells[0])]
    if not head:
        raise _Unfit("it is not a table of two columns or more")
    known, needed = (edge_lists.COLUMNS, 2) if options.relation else (feature_tables.COLUMNS, 1)
    wanted = {*map(plain_name, options.columns.values()), *(name for names in known.values() for name in names)} - {""}
    headers = [split for split in head if len(wanted.intersection(map(plain_name, split[1].cells))) >= needed]
    first_line = (headers or head)[0][1].line
    delimiter, header = max(
        (each for each in headers or head if each[1].line == first_line), key=lambda s: len(s[1][1])
    )
    rows = [row.cells for row in layouts.wide_sample_of(table.rows(delimiter, header.line))]
    if options.relation and not headers and _is_an_edge(header.cells, rows) and not _is_unnamed_frame(table):
        names = [f"column{number}" for number in range(1, len(header.cells) + 1)]
        return _Sample(delimiter, Row(header.line - 1, names), [header.cells, *rows])
    if not rows:
        raise _Unfit("it has no rows below its header")
    return _Sample(delimiter, header, rows)


def _split_at_spaces(table: Table) -> list[tuple[str, Row]]:
    lines = islice(table.start.split("\n"), HEADER_WITHIN) if table.source.kind == "text" else ()
    rows = (Row(number, next(csv.reader([line.rstrip()], delimiter=" "), [])) for number, line in enumerate(lines, 1))
    return [(" ", row) for row in rows if len(row.cells) > 1]


def _is_unnamed_frame(table: Table) -> bool:
    """The header of a DataFrame without names, 0 and 1, looks like an edge, but it is quoted or stored as a header."""
    return table.source.kind == "parquet" or (table.source.kind == "text" and table.start.startswith('"0","1"'))


def _is_an_edge(first: list[str], rows: list[list[str]]) -> bool:
    """Whether the first line is data, and no header."""
    ends, later = [cell.strip() for cell in first[:2]], {cell.strip() for row in rows for cell in row[:2]}
    if [cell.strip() for cell in first] in (["0", "1"], ["0", "1", "2"]):  # as pandas names columns that had no names
        return not all(len(cell) > 5 or not cell.isdigit() for cell in later)
    if later.intersection(ends) or any(re.fullmatch(r"[\d.]+|@.+", cell.strip()) for cell in first):
        return True
    is_numbered = all(cell.isdigit() for cell in later) or any(re.fullmatch(r"[\d.]+", "".join(r[2:3])) for r in rows)
    return not is_numbered and not any(map(_HEADER_WORDS.fullmatch, ends))


def _as_account(cell: str, field: str) -> None:
    """An id that was rounded counts too, so that the load can say so."""
    if not ids.is_float(cell):
        values.account(ids.unwrapped(cell), field)


def _edges(sample: _Sample, table: Table, relation: str, options: Options) -> tuple[Layout, list[str]]:
    positions, cells, remarks = sample.named(edge_lists.COLUMNS, options.columns), sample.header.cells, []
    naming = ("Name them with ", Option("map", "source=COLUMN"), " and ", Option("map", "target=COLUMN"))
    if not {"source", "target"} <= positions.keys():
        rest = [
            at for at, name in enumerate(cells) if at not in positions.values() and plain_name(name) not in _ROW_NUMBERS
        ]
        missing = [end for end in ("source", "target") if end not in positions]
        is_labels = any(plain_name(cells[at]) in _ANSWERS for at in rest)
        if is_labels or not len(missing) <= len(rest) <= len(missing) + ("weight" not in positions):
            raise sample.unfit("their names don't tell the source and the target. ", *naming)
        positions |= zip(missing, rest, strict=False)
        for at in rest[len(missing) :]:
            if "weight" not in options.columns and _are_weights(sample, at):
                positions["weight"] = at
        remarks.append("The columns' names don't tell the source and the target, so their order was taken.")
    if unfit := [
        cells[positions[end]] for end in ("source", "target") if not sample.holds(positions[end], _as_account)
    ]:
        raise sample.unfit(f"{unfit[0]} holds no ids or handles. ", *naming)
    if "relation" in positions:
        at = positions["relation"]
        kinds = _relations_in(table, sample, at)
        if kinds <= {"directed", "undirected", "mutual"}:  # Gephi's column Type
            positions["direction"] = positions.pop("relation")
        elif relation not in kinds and len(kinds) > 1:
            found = (
                f"{cells[at]} names several relations ({', '.join(sorted(kinds)):.200}), of which none is {relation}"
            )
            raise sample.unfit(f"{found}. To load all rows as one relation, give ", Option("map", "relation="))
        elif relation not in kinds:
            del positions["relation"]
    if relation in ("friend", "follower") and positions.pop("weight", None) is not None:
        remarks.append("Follows have no weights, so those were left out.")
    used = ", ".join(
        f"{field}={cells[at].strip()}" for field, at in sorted(positions.items(), key=lambda each: each[1])
    )
    unused = [name.strip() for at, name in enumerate(cells) if at not in positions.values() and name.strip()]
    remarks.append(f"The columns are {used}." + f" Not used: {', '.join(unused):.300}." * bool(unused))
    return Layout(
        edge_lists.format_for(relation, sample.has_decimal_commas), sample.header, sample.delimiter, positions
    ), remarks


def _relations_in(table: Table, sample: _Sample, at: int) -> set[str]:
    """From the whole column, since a list is often sorted by relation."""
    cells = set[str]()
    with suppress(Damaged):  # which is reported when the file is read
        for row in table.rows(sample.delimiter, sample.header.line):
            cells.update(row.cells[at : at + 1])
    return {edge_lists.relation_in(cell) for cell in cells - {sample.header.cells[at]} - values.EMPTY_CELLS}


def _are_weights(sample: _Sample, at: int) -> bool:
    is_large = [len(cell) >= len(str(MIN_TIME)) and cell.isdigit() for cell in sample.column(at)]
    return sample.holds(at, numbers.number) and not any(is_large)


class _WideLayout(Layout):
    """Hands over the cells as they are, since preparing each of hundreds would take longer than reading them."""

    def picked(self, cells: Sequence[Any]) -> dict[str, str]:
        if len(cells) < len(self.header.cells):
            raise BadRecord(f"the row has {len(cells)} cells, and the header {len(self.header.cells)}")
        return {field: cells[at] for field, at in self.positions.items()}


def _features(sample: _Sample, options: Options) -> tuple[Layout, list[str]]:
    cells, named = [cell.strip() for cell in sample.header.cells], sample.named(feature_tables.COLUMNS, options.columns)
    field = next((field for field in (*options.columns, *feature_tables.COLUMNS) if field in named), None)
    if not named and plain_name(cells[0]) in _ROW_NUMBERS and not _counts_rows(sample.column(0)):
        field, named = "user_id", {"user_id": 0}  # an index, as pandas and R write it
    if not field:
        raise sample.unfit("none names the accounts. Name it with ", Option("map", "user_id=COLUMN"))
    positions, widths = {field: named[field]}, dict[str, int]()
    left_out: dict[str, list[str]] = {"they hold no numbers": [], "they look like labels, splits or ids": []}
    for at, cell in enumerate(cells):
        name, plain = f"feature_{cell}" if cell.isdigit() else " ".join(cell.split()), plain_name(cell)
        if at == named[field] or plain in _ROW_NUMBERS:
            continue
        if not (cell.isprintable() and sample.holds(at, feature_tables.numbers_in)):
            left_out["they hold no numbers"].append(cell)
        elif _is_an_answer(plain, sample.column(at)) or layouts.field_for(cell, feature_tables.COLUMNS):
            left_out["they look like labels, splits or ids"].append(cell)
        elif name in widths:
            raise Damaged(sample.header.line, f"two columns are named {cell}; rename or remove one")
        else:
            positions[name], widths[name] = at, max(len(feature_tables.parts_of(sample.column(at)[0])), 1)
    if not widths:
        raise sample.unfit("none of them holds numbers that can be features")
    where = cells[named[field]] or "the first column"
    remarks = [f"The accounts are in {where}, with {counted(sum(widths.values()), 'feature')}."]
    if len(set(accounts := sample.column(named[field]))) < len(accounts):
        remarks.append("Some accounts have several rows, of which the last counts.")
    remarks += [f"Left out, as {why}: {', '.join(names):.300}." for why, names in left_out.items() if names]
    return _WideLayout(
        feature_tables.format_for(widths, sample.has_decimal_commas), sample.header, sample.delimiter, positions
    ), remarks


def _is_an_answer(name: str, cells: list[str]) -> bool:
    """A column `bot` of 0 and 1 holds labels, and one of 0.83 holds scores."""
    is_few = all(re.fullmatch(r"-?\d(\.0+)?|true|false|yes|no", cell, re.IGNORECASE) for cell in cells)
    return is_few and (name in _ANSWERS or name.startswith("label"))


def _counts_rows(cells: list[str]) -> bool:
    return any(cells == [str(number) for number in range(first, first + len(cells))] for first in (0, 1))
