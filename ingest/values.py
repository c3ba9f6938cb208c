"""Checks and converts single values. Each function raises `BadRecord` with the reason."""

import re
import unicodedata
from datetime import UTC, datetime
from typing import Any

from cypher.spreadsheet import MISSING
from ingest.records import BadRecord

MAX_KEY = 256  # far above any real id, handle or hashtag, and far below what fails Neo4j's indexes

SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
    "support": "support",
}

_MONTHS = {
    name: f"{number:02}" for number, name in enumerate(re.findall("...", "JanFebMarAprMayJunJulAugSepOctNovDec"), 1)
}
_FLAGS = {"true": True, "false": False, "1": True, "0": False, "": None}
_SPREADSHEET_NUMBER = re.compile(r"\d+(?:[.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+|\d{16,}[.,]0+|\d{1,3}(?:\.\d{3})+")


def _bad(field: str, value: Any, expected: str) -> BadRecord:
    return BadRecord(f"{field} is {value!r:.60}, not {expected}")


def identifier(value: Any, field: str) -> str:
    if type(value) is str and value.isdigit() and len(value) <= MAX_KEY:
        return value
    if type(value) is int and value >= 0:
        return str(value)
    if value is None or (isinstance(value, str) and not value.strip()):
        raise BadRecord(f"{field} is missing")
    if isinstance(value, float) or (isinstance(value, str) and _SPREADSHEET_NUMBER.fullmatch(value.strip())):
        raise BadRecord(
            f"{field} {value} was rounded or reformatted by a program that took it for a number; export ids as text"
        )
    if not isinstance(value, str) or not re.fullmatch(rf"[\w.:/+=-]{{1,{MAX_KEY}}}", value.strip()):
        raise _bad(field, value, "an id")
    return re.sub(r"^(\d+)\.0+$", r"\1", value.strip())


def optional_identifier(value: Any, field: str) -> str | None:
    return identifier(value, field) if value else None


def handle(value: Any, field: str) -> str | None:
    if value is None:
        return None
    if type(value) is not str or len(value) > MAX_KEY:
        raise _bad(field, value, "a handle")
    return value.strip().removeprefix("@") or None


def by_handle(name: str | None) -> str | None:
    return f"@{name.lower()}" if name else None


def account(cell: str, field: str, is_handle: bool = False) -> str:
    """An id, or an `@handle`, as a table gives it."""
    cell = unicodedata.normalize("NFKC", cell).removeprefix("'")  # the apostrophe is a spreadsheet's mark for text
    if not is_handle and cell.lower() in (*MISSING, "none", "inf", "infinity"):
        raise BadRecord(f"{field} is missing")  # or all such rows would meet in one account
    if (is_handle or cell.startswith("@")) and (named := by_handle(handle(cell, field))):
        return named
    return identifier(cell, field)


def text(value: Any, field: str) -> str | None:
    if value is None or type(value) is str:
        return value
    raise _bad(field, value, "text")


def count(value: Any, field: str) -> int | None:
    """A count. The API's -1 and its old "100+" both mean that it is not known."""
    if type(value) is int and value < 2**63:
        return value if value >= 0 else None
    if value is None or value in ("", "100+"):
        return None
    if isinstance(value, str | float) and re.fullmatch(r"-?\d{1,15}(\.0+)?", str(value).strip()):
        return count(int(float(value)), field)
    raise _bad(field, value, "a count")


def flag(value: Any, field: str) -> bool | None:
    if value is None or type(value) is bool:
        return value
    try:
        return _FLAGS[str(value).strip().lower()]
    except KeyError:
        raise _bad(field, value, "true or false") from None


def moment(value: Any, field: str) -> int | None:
    """A time in ISO 8601 or as API v1.1 writes it (`Sat Dec 19 16:01:35 +0000 2009`). Without a zone it is UTC."""
    if value is None or value == "":
        return None
    try:
        iso = value.strip()
        if len(iso) == 30 and iso[3] == " ":
            iso = f"{iso[26:]}-{_MONTHS[iso[4:7]]}-{iso[8:10]}T{iso[11:19]}{iso[20:25]}"
        time = datetime.fromisoformat(iso)
        if 1970 <= time.year < 3000:
            return round((time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp() * 1000)
    except (AttributeError, KeyError, ValueError):
        pass
    raise _bad(field, value, "a time such as 2020-10-01T22:19:25Z")
