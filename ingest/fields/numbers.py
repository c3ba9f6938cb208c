"""Reads a cell as a real number, for the weights of edges and the features of accounts."""

import re
from collections.abc import Iterable

from ingest.records import BadRecord

LARGEST = 3.4e38  # of a 32-bit float, in which exports hold weights and features
_FLAGS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_DECIMAL_COMMA = re.compile(r"-?\d+(\.\d{3})*,\d+(e[-+]?\d+)?", re.IGNORECASE)


def has_decimal_commas(cells: Iterable[str], delimiter: str) -> bool:
    """Whether `1,234` is a little over 1 in this table. Spreadsheets that write it so separate cells with `;`."""
    return delimiter == ";" or any(_DECIMAL_COMMA.fullmatch(cell) and not _THOUSANDS.fullmatch(cell) for cell in cells)


def number(cell: str, field: str, decimal_comma: bool = False) -> float:
    """Also takes true and false, and numbers as a spreadsheet shows them: `1,234.5` or `1.234,5`."""
    try:
        found = float(cell)
    except ValueError:
        found = _as_shown(cell.strip().lower().removeprefix("'"), decimal_comma)
    if not abs(found) <= LARGEST:
        raise BadRecord(f"{field} is {cell!r:.60}, not a finite number")
    return found


def _as_shown(cell: str, decimal_comma: bool) -> float:
    if _THOUSANDS.fullmatch(cell) and not (decimal_comma and _DECIMAL_COMMA.fullmatch(cell)):
        return float(cell.replace(",", ""))
    if _DECIMAL_COMMA.fullmatch(cell):
        return float(cell.replace(".", "").replace(",", "."))
    return float(cell) if re.fullmatch(r"-?\d+(\.\d+)?", cell) else _FLAGS.get(cell, float("nan"))
