"""Chooses the columns of a table of features."""

import re
from collections.abc import Sequence
from typing import Any

from cypher.errors import Option
from cypher.wording import counted
from ingest.files.tables import Table
from ingest.parse.graph_tables.sample import ANSWERS, ROW_NUMBERS, sample_of
from ingest.readers import feature_tables, layouts
from ingest.readers.layouts import Layout, plain_name
from ingest.records import BadRecord, Damaged


class _WideLayout(Layout):
    """Hands over the cells as they are, since preparing each of hundreds would take longer than reading them."""

    def picked(self, cells: Sequence[Any]) -> dict[str, str]:
        if len(cells) < len(self.header.cells):
            raise BadRecord(f"the row has {len(cells)} cells, and the header {len(self.header.cells)}")
        return {field: cells[at] for field, at in self.positions.items()}


def choose(table: Table, mapping: dict[str, str]) -> tuple[Layout, list[str]]:
    """The layout, and remarks for the user."""
    sample = sample_of(table, feature_tables.COLUMNS, mapping, 1)
    cells, named = [cell.strip() for cell in sample.header.cells], sample.named(feature_tables.COLUMNS, mapping)
    field = next((field for field in (*mapping, *feature_tables.COLUMNS) if field in named), None)
    if not named and plain_name(cells[0]) in ROW_NUMBERS and not _counts_rows(sample.column(0)):
        field, named = "user_id", {"user_id": 0}  # an index, as pandas and R write it
    if not field:
        raise sample.unfit("none names the accounts. Name it with ", Option("map", "user_id=COLUMN"))
    positions, widths = {field: named[field]}, dict[str, int]()
    left_out: dict[str, list[str]] = {"they hold no numbers": [], "they look like labels, splits or ids": []}
    for at, cell in enumerate(cells):
        name, plain = f"column_{cell}" if cell.isdigit() else " ".join(cell.split()), plain_name(cell)
        if at == named[field] or plain in ROW_NUMBERS:
            continue
        if not (cell.isprintable() and sample.holds(at, feature_tables.numbers_in)):
            left_out["they hold no numbers"].append(cell)
        elif _is_an_answer(plain, sample.column(at)) or _is_an_id(cell):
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
    format = feature_tables.format_for(widths, sample.has_decimal_commas)
    return _WideLayout(format, sample.header, sample.delimiter, positions), remarks


def _is_an_answer(name: str, cells: list[str]) -> bool:
    """A column `bot` of 0 and 1 holds labels, and one of 0.83 holds scores."""
    is_few = all(re.fullmatch(r"-?\d(\.0+)?|true|false|yes|no", cell, re.IGNORECASE) for cell in cells)
    return is_few and (name in ANSWERS or name.startswith("label"))


def _is_an_id(column: str) -> bool:
    return column.lower().endswith("_id") or layouts.field_for(column, feature_tables.COLUMNS) is not None


def _counts_rows(cells: list[str]) -> bool:
    return any(cells == [str(number) for number in range(first, first + len(cells))] for first in (0, 1))
