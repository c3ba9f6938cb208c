"""Parses dates as people and spreadsheets write them."""

import re
import time as clock
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from dateutil import parser

from cypher.errors import Option
from ingest.fields import ids, values
from ingest.records import BadRecord

ORDERS = ("day-first", "month-first", "year-first")
_NUMERIC = re.compile(r"(?<![\d:./-])(\d{1,2})([./-]| (?=\d\d? \d{4})) ?(\d{1,2})\2 ?(\d{4}(?!\d)|\d\d(?![\d:]))")
_EPOCH = re.compile(r"(\d{9,10})(?:\.(\d{1,3})\d*|(\d{3})(?:\d{3}|\d{6})?(?:\.\d+)?)?L?")  # seconds to nanoseconds
# Other abbreviations, such as IST and CST, each name several zones.
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7, "JST": 9}
_ZONE_HOURS |= {
    "EET": 2,
    "EEST": 3,
    "MDT": -6,
    "WIB": 7,
    "KST": 9,
    "HKT": 8,
    "SGT": 8,
    "AEST": 10,
    "AEDT": 11,
    "SAST": 2,
}
_SERIAL = re.compile(r"[3-5]\d{4}(?:[.,]\d+)?")  # a spreadsheet's days since 1900: from 1982 to 2064
_SERIAL_OF_1970 = 25_569
_COMPACT = re.compile(r"(20[0-3]\d)(0[1-9]|1[0-2])([0-3]\d)(?:[T _-]?([0-2]\d)([0-5]\d)([0-5]\d)?)?")
_YEAR_FIRST = re.compile(r"(0[6-9]|[12]\d)([./-])(0[1-9]|1[0-2])\2([0-3]\d)(?![\d:])")  # with a year of two digits
# How other languages write a date, and the same in English.
_MONTHS = {
    "Jan": "janv|ene|gen|oca|янв|sty",
    "Feb": "f[eé]v|şub|фев|lut",
    "Mar": "mär|maa|mrt|мар",
    "Apr": "a[vb]r|nis|апр|kwi",
    "May": "ma[iıgj]|mei|ма[йя]",
    "Jun": "juin|giu|haz|июн|cze",
    "Jul": "juil|lug|tem|июл|lip",
    "Aug": "ago|agu|ao[uû]|ağu|авг|sie",
    "Sep": "set|eyl|сен|wrz",
    "Oct": "okt|out|ott|eki|окт|paź",
    "Nov": "kas|ноя|lis",
    "Dec": "d[eéi][czs]|ara|дек|gru",
}
_TRANSLATIONS = [
    (re.compile(pattern, re.IGNORECASE), english)
    for pattern, english in (
        (
            r"(?:UTC|GMT)(?=[+-])|[·日일]|\(.*\)|\b(?:de|um|à|às|alle|pukul|в|г\.)(?= )",
            " ",
        ),  # dateutil reads UTC+2 as -2
        (r"[年月년월] ?", "-"),
        (r"^(\d{4})\. ?(\d\d?)\. ?(\d\d?)\.?", r"\1-\2-\3"),
        (r"(?:오전|上午|午前) ?([\d:]+)|([\d:]+) ?(?:a\. m\.|ÖÖ)", r"\1\2 AM"),
        (r"(?:오후|下午|午後) ?([\d:]+)|([\d:]+) ?(?:p\. m\.|ÖS)", r"\1\2 PM"),
        *((rf"\b(?:{month}|{others})[^\W\d]*\.?", month) for month, others in _MONTHS.items()),
    )
]
_FIRST_POSTS = 788_918_400_000  # 1995
CLOCK = re.compile(r"\d\d?:\d\d(:[\d.]+)?( ?[AaPp][Mm])?")


def order_of(cell: str) -> str | None:
    """Which order a date such as 25/12/2020 shows: day-first, month-first or `either`. None if it has no such order."""
    found = _NUMERIC.search(cell)
    first, second = (int(found[1]), int(found[3])) if found else (0, 0)
    if first == second or min(first, second) > 12:
        return None
    return "day-first" if first > 12 else "month-first" if second > 12 else "either"


def may_be_year_first(cell: str) -> bool:
    """Whether a date such as 24-03-15 is in the past if its first number is the year."""
    return bool((found := _YEAR_FIRST.match(cell)) and 2000 + int(found[1]) <= datetime.now(UTC).year)


def _from_epoch(cell: str) -> int | None:
    """Milliseconds, if the cell is a count of seconds or finer units since 1970."""
    found = None if _COMPACT.fullmatch(cell) else _EPOCH.fullmatch(cell)
    return int(found[1] + (found[2] or found[3] or "").ljust(3, "0")) if found else None


def as_iso(cell: str, field: str, order: str | None) -> str:
    """`cell` in a form that `values.moment` reads."""
    if (epoch := _from_epoch(cell)) is not None:
        return (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=epoch)).isoformat()
    if found := _COMPACT.fullmatch(cell):
        cell = "{}-{}-{}T{}:{}:{}".format(*found.groups("00"))
    elif order == "year-first" and _YEAR_FIRST.match(cell):
        cell = f"20{cell}"
    try:
        values.moment(cell, field)
    except BadRecord:
        return _parse_written(cell, field, order)
    return cell


def _parse_written(cell: str, field: str, order: str | None) -> str:
    own = order_of(cell)
    if own == "either" and not order:
        raise BadRecord(f"{field} {cell!r:.60} could be day-first or month-first; say which with ", Option("dates"))
    if order and own not in (None, "either", order):
        raise BadRecord(f"{field} {cell!r:.60} is not {order}, as the file's other dates are")
    text = cell[:100]
    for pattern, english in _TRANSLATIONS if re.search(r"[^\d:/ -]", text) else ():
        text = pattern.sub(english, text)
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
    if name and offset is None and name not in _ZONE_HOURS:
        raise BadRecord(f"the time zone {name} is not known or not unique; write it as an offset, such as +05:30")
    return _ZONE_HOURS[name] * 3600 if name and offset is None else offset


@lru_cache(maxsize=256)
def zone_named(cell: str) -> tzinfo | None:
    """An offset such as +0700, an abbreviation, or a name such as Europe/Paris."""
    if found := re.fullmatch(r"(?:UTC|GMT)? ?([+-])([01]?\d):?([0-5]\d)?", cell):
        return timezone(int(f"{found[1]}1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0)))
    if cell in _ZONE_HOURS:
        return timezone(timedelta(hours=_ZONE_HOURS[cell]))
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(cell) if re.fullmatch(r"[A-Z][A-Za-z]{1,9}/[\w/+-]{1,40}", cell) else None
    return None


@lru_cache(maxsize=4096)
def parsed(cell: str, field: str, order: str | None = None, zone: str = "") -> int | None:
    """A time in any form, in milliseconds. `zone` applies if the cell has no offset or known zone of its own."""
    cell = cell.strip("\"' \t\r\n")
    if (epoch := _from_epoch(cell)) is not None:
        return epoch
    if not cell:
        return None
    tz = zone_named(zone)
    if _SERIAL.fullmatch(cell):
        seconds = round((float(cell.replace(",", ".")) - _SERIAL_OF_1970) * 86_400)
        cell = (datetime(1970, 1, 1) + timedelta(seconds=seconds)).isoformat()
    elif tz and (name := re.search(r"(?<=\d) ([A-Z]{3,5})$", cell)) and name[1] not in _ZONE_HOURS:
        cell = cell[: name.start()]
    iso = as_iso(cell, field, order)
    if tz and iso[:1].isdigit() and not (time := datetime.fromisoformat(iso)).tzinfo:
        iso = time.replace(tzinfo=tz).isoformat()
    return values.moment(iso, field)


def plausible(cell: str, order: str | None = None) -> int | None:
    """The cell's time, whatever its zone is called, if it is one at which something can have been posted."""
    orders = [order] if order else [order_of(cell), *(["year-first"] if may_be_year_first(cell) else [])]
    for each in orders if len(cell) < 70 and re.search(r"\d\d", cell) else ():
        with suppress(BadRecord):
            if _FIRST_POSTS < (found := parsed(cell, "", each, "+00:00") or 0) < (clock.time() + 366 * 86_400) * 1000:
                return found
    return None


def sharpened(time: int | None, id: str) -> int | None:
    """Correct `time` from the time in an X id, if `time` is rounded to the minute or day, or is in a local zone."""
    if time is None or (exact := ids.time_of(id)) is None or (offset := ids.zone_offset(time, exact)) is None:
        return time
    return time - offset if time % 60_000 else exact
