"""Reads a cell as a real number, for the weights of edges and the features of accounts."""

import re

from ingest.records import BadRecord

LARGEST = 3.4e38  # of a 32-bit float, in which exports hold weights and features
_FLAGS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}


def number(cell: str, field: str) -> float:
    """Also takes true and false, and numbers as a spreadsheet shows them: `1,234`, `1,234.5` and `0,5`."""
    try:
        found = float(cell)
    except ValueError:
        found = _as_shown(cell.strip().lower().removeprefix("'"))
    if not abs(found) <= LARGEST:
        raise BadRecord(f"{field} is {cell!r:.60}, not a finite number")
    return found


def _as_shown(cell: str) -> float:
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", cell):
        return float(cell.replace(",", ""))
    if re.fullmatch(r"-?\d+([.,]\d+)?(e[-+]?\d+)?", cell):
        return float(cell.replace(",", "."))
    return _FLAGS.get(cell, float("nan"))
