"""Dates as people and spreadsheets write them."""

import re
from datetime import UTC, datetime, timedelta

from dateutil import parser

from ingest.fields import values
from ingest.records import BadRecord

_NUMERIC = re.compile(r"(?<![\d:./-])(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?![\d:])")
_EPOCH = re.compile(r"(\d{9,10})(\d{3})?(?:\d{3}|\d{6})?(?:\.\d+)?L?")
# Other abbreviations, such as IST and CST, each name several zones.
_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7, "JST": 9}
_FIRST_SNOWFLAKE = 1288834974657


def order_of(cell: str) -> str | None:
    """For a date such as 25/12/2020: day-first, month-first, or `either`. None if its order does not matter."""
    found = _NUMERIC.search(cell)
    first, second = (int(found[1]), int(found[3])) if found else (0, 0)
    if first == second or min(first, second) > 12:
        return None
    return "day-first" if first > 12 else "month-first" if second > 12 else "either"


def as_iso(cell: str, field: str, order: str | None) -> str:
    """`cell` in a form that `values.moment` reads."""
    if epoch := _EPOCH.fullmatch(cell):
        return (datetime.fromtimestamp(int(epoch[1]), UTC) + timedelta(milliseconds=int(epoch[2] or 0))).isoformat()
    try:
        values.moment(cell, field)
    except BadRecord:
        return _spelled(cell, field, order)
    return cell


def _spelled(cell: str, field: str, order: str | None) -> str:
    own = order_of(cell)
    if own == "either" and not order:
        raise BadRecord(f"{field} {cell!r:.60} could be day-first or month-first; say which with --dates")
    if order and own not in (None, "either", order):
        raise BadRecord(f"{field} {cell!r:.60} is not {order}, as the file's other dates are")
    # dateutil would read UTC+2 as POSIX does: two hours behind.
    text = re.sub(r"(?:UTC|GMT)(?=[+-])|·|\(.*\)", " ", re.sub("[年月]", "-", cell[:100]).replace("日", " "))
    try:
        # Two defaults show whether the cell itself gave the year, the month and the day.
        first, second = (
            parser.parse(
                text,
                default=datetime(year, n, n),
                dayfirst=own is not None and (order or own) == "day-first",
                tzinfos=_zone,
            )
            for year, n in ((2000, 1), (2004, 3))
        )
        if first == second and re.search(r"\D", cell):
            return first.isoformat()
    except BadRecord:
        raise
    except (ValueError, ArithmeticError):
        pass
    raise BadRecord(f"{field} is {cell!r:.60}, not a time such as 2020-10-01T22:19:25Z")


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None and name not in _HOURS:
        raise BadRecord(f"the time zone {name} is not known or not unique; write it as an offset, such as +05:30")
    return _HOURS[name] * 3600 if name and offset is None else offset


def sharpened(time: int | None, id: str) -> int | None:
    """A tweet's id holds its time, since November 2010. That replaces a `time` that is only its minute or its day."""
    if time is None or time % 60_000 or not (id.isascii() and id.isdigit() and 14 < len(id) < 20):
        return time
    exact = (int(id) >> 22) + _FIRST_SNOWFLAKE
    return exact if 0 <= exact - time < (60_000 if time % 86_400_000 else 86_400_000) else time
