"""What the digits of an id tell: when X issued it, and whether a program has rounded it."""

import re
import time
from collections.abc import Iterable
from decimal import Decimal

_FIRST_SNOWFLAKE = 1288834974657
_MINUTE, _HOUR, _DAY = 60_000, 3_600_000, 86_400_000
_ZONE_STEP, _FARTHEST_ZONE = 15 * _MINUTE, 14 * _HOUR
_WRAPPED = re.compile(r"""=?["']+(\d+)["']*|(?:tw:|id:|ID:|id:twitter\.com:|tag:search\.twitter\.com,2005:)(\d+)""")
_FLOAT = re.compile(r"\d(?:[.,]\d{1,25})?[eE]\+?\d\d|\d{16,25}[.,]0+")


def unwrapped(cell: str) -> str:
    """An id without the quotes or prefix that tools add so that spreadsheets treat it as text."""
    found = None if cell.isdigit() else _WRAPPED.fullmatch(cell)
    return found[1] or found[2] if found else cell


def time_of(id: str) -> int | None:
    """X's ids hold their time, since November 2010."""
    if not (14 < len(id) < 20 and id.isascii() and id.isdigit()):
        return None
    issued = (int(id) >> 22) + _FIRST_SNOWFLAKE
    return issued if issued < time.time() * 1000 + _DAY else None


def zone_offset(stated: int, exact: int) -> int | None:
    """The offset from UTC at which the time `stated` equals `exact`, in milliseconds. None if no zone fits."""
    if not stated % _DAY and -_FARTHEST_ZONE <= exact - stated < _DAY + _FARTHEST_ZONE:
        return 0  # a bare date shows no zone
    offset = round((stated - exact) / _ZONE_STEP) * _ZONE_STEP
    slack = 2000 if stated % _MINUTE else _MINUTE
    return offset if abs(offset) <= _FARTHEST_ZONE and abs(stated - offset - exact) < slack else None


def is_float(cell: str) -> bool:
    return _FLOAT.fullmatch(cell) is not None


def nearly(cell: str) -> str:
    """A rounded id in digits, if enough of them are left to tell its time. Otherwise ""."""
    digits = Decimal(cell.replace(",", ".")) if is_float(cell) else Decimal()
    return str(int(digits)) if len(digits.normalize().as_tuple().digits) > 11 else ""


def is_rounding_of(cell: str, id: str) -> bool:
    """Whether a spreadsheet or a floating-point number could have made `cell` of `id`."""
    looks_whole = len(cell) == len(id) > 15 and cell.isdecimal()
    if not (11 < len(id) < 25 and id.isdecimal() and (is_float(cell) or looks_whole)):
        return False
    number = Decimal(cell.replace(",", "."))
    digits = len(number.normalize().as_tuple().digits)
    return abs(number - int(id)) <= 10 ** (len(id) - min(digits, 15 if digits < 16 else 16))


def _ways_rounded(id: str) -> set[str]:
    number = float(id)
    ways = {
        "spreadsheet": not id[15:].strip("0"),
        "shortest": Decimal(repr(number)) == int(id),  # as JavaScript prints a double
        "double": int(number) == int(id),
    }
    return {way for way, could_be in ways.items() if could_be}


def are_rounded(cells: Iterable[str]) -> bool:
    """Whether the last digits of long ids are too regular for chance."""
    long = {cell for cell in cells if 17 < len(cell) < 21 and cell.isdecimal() and cell[:15].count("0") < 8}
    if len(long) < 2:
        return False
    ways = set.intersection(*map(_ways_rounded, long))
    if "spreadsheet" in ways or ("shortest" in ways and len(long) > 2):
        return True
    # An id's last 12 bits count within a millisecond. They are often 0, which any double holds, and seldom over 100.
    if "double" not in ways or not any(int(id) % 2**22 for id in long):
        return False
    return len(long) >= 50 or sum(int(id) % 2**12 > 0 for id in long) > 1
