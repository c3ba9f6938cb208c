"""Reads a cell as a real number, for the weights of edges and the features of accounts."""

import re
from collections.abc import Collection

from ingest.records import BadRecord

LARGEST = 3.4e38  # of a 32-bit float, in which exports hold weights and features
_FLAGS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
# A number as a spreadsheet shows it, by its decimal mark: `1,234.5` and `1.234,5`.
_SHOWN = {
    mark: re.compile(rf"-?([1-9]\d{{0,2}}([{other}\s’']\d{{3}})+|\d+)([{mark}]\d+)?(e[-+]?\d+)?", re.IGNORECASE)
    for mark, other in (".,", ",.")
}


def has_decimal_commas(cells: Collection[str], delimiter: str) -> bool:
    """By the cells that only one mark can read. Without any, `1,234` is a little over 1 in a table of semicolons."""
    fits = [[bool(_SHOWN[mark].fullmatch(cell)) for mark in ".,"] for cell in cells if "," in cell or "." in cell]
    points, commas = fits.count([True, False]), fits.count([False, True])
    return commas > points or (commas == points and delimiter == ";" and any("," in cell for cell in cells))


def number(cell: str, field: str, decimal_comma: bool = False) -> float:
    """Also takes true and false, and numbers as a spreadsheet shows them."""
    try:
        found = _as_shown(cell, ",") if decimal_comma and _SHOWN[","].fullmatch(cell) else float(cell)
    except ValueError:
        cell = cell.strip().removeprefix("'")
        mark = next((mark for mark in ".," if _SHOWN[mark].fullmatch(cell)), None)
        found = _as_shown(cell, mark) if mark else _FLAGS.get(cell.lower(), float("nan"))
    if not abs(found) <= LARGEST:
        raise BadRecord(f"{field} is {cell!r:.60}, not a finite number")
    return found


def _as_shown(cell: str, mark: str) -> float:
    return float(re.sub(rf"[^\deE+{mark}-]", "", cell).replace(",", "."))
