"""Checks and converts single values. Each function raises `BadRecord` with the reason."""

import json
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from cypher.output.spreadsheet import MISSING
from ingest.fields import literals
from ingest.records import NOT_UTF8, BadRecord, OverLimit, RoundedId

MAX_KEY = 256  # far above any real id, handle or hashtag, and far below what fails Neo4j's indexes
# Unicode's normalising takes quadratic time on a run of accents, and it joins at most four characters into one.
MAX_RAW_KEY = 4 * MAX_KEY
MAX_TEXT = 100_000  # characters; X's longest posts have 25,000

EMPTY_CELLS = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "nan", "NaN", "NaT", "NULL", "null", "None", "\\N"}
SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
    "support": "support",
}

_MONTHS = {
    name: f"{number:02}" for number, name in enumerate(re.findall("...", "JanFebMarAprMayJunJulAugSepOctNovDec"), 1)
}
_FLAGS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False),
    "": None,
}
# As undecoded bytes: one half of a UTF-16 pair, or the start of an emoji's four.
_HALF_EMOJI = re.compile("\udced[\udca0-\udcbf][\udc80-\udcbf]|\udcf0\udc9f[\udc80-\udcbf]?")
_HANDLE = re.compile(r"@?\w[\w.-]{0,99}(?:@[\w.-]{1,100})?", re.ASCII)
_SPREADSHEET_NUMBER = re.compile(r"\d+(?:[.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+|\d{16,}[.,]0+|\d{1,3}(?:[., ]\d{3})+")


def _bad(field: str, value: Any, expected: str) -> BadRecord:
    return BadRecord(f"{field} is {value!r:.60}, not {expected}")


def check_length(value: str, field: str) -> None:
    if len(value) > MAX_TEXT:
        raise OverLimit(f"{field} is over the limit of {MAX_TEXT:,} characters")


def _normalised(key: str, field: str) -> str:
    if len(key) > MAX_RAW_KEY:
        raise OverLimit(f"{field} is over the limit of {MAX_KEY} characters")
    return unicodedata.normalize("NFKC", key)


def identifier(value: Any, field: str) -> str:
    if type(value) is str and value.isdigit() and value.isascii() and len(value) <= MAX_KEY:
        return value
    if type(value) is int and value >= 0:
        return str(value)
    if isinstance(value, str):  # the marks with which a spreadsheet is told that a number is text
        value = re.sub(r"""^(?:'|=")(\d+)"?$""", r"\1", _normalised(value, field).strip())
    if value is None or value == "":
        raise BadRecord(f"{field} is missing")
    if isinstance(value, float) or (isinstance(value, str) and _SPREADSHEET_NUMBER.fullmatch(value.strip())):
        raise RoundedId(
            f"{field} {value} was rounded or reformatted by a program that took it for a number; export ids as text"
        )
    if not isinstance(value, str) or not re.fullmatch(
        rf"(?=.*[^\W_])(?!inf$)[\w.:/+=%~-]{{1,{MAX_KEY}}}", value.strip()
    ):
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


def is_handle(cell: str) -> bool:
    """Whether it has the shape of a handle on some platform."""
    return _HANDLE.fullmatch(cell) is not None


def by_handle(name: str | None) -> str | None:
    return f"@{name.lower()}" if name else None


def account(cell: str, field: str, is_handle: bool = False) -> str:
    """An id, or an `@handle`, as a table gives it."""
    cell = _normalised(cell, field).removeprefix("'")  # the apostrophe is a spreadsheet's mark for text
    if not is_handle and cell.lower() in (*MISSING, "none", "inf", "infinity"):
        raise BadRecord(f"{field} is missing")  # or all such rows would meet in one account
    if (is_handle or cell.startswith("@")) and (named := by_handle(handle(cell, field))):
        return named
    return identifier(cell, field)


def id_or_handle(cell: str, field: str) -> str:
    """Where either may stand, digits are an id, and so is whatever could not be a handle."""
    return account(cell, field, re.fullmatch(r"(?![\d]+$)\w{1,20}|[\w.-]+\.[a-z]{2,}", cell, re.ASCII) is not None)


def decodes(text: str) -> bool:
    """Whether all of the text's bytes were decoded, apart from halves of emoji."""
    return not re.search("[\udc80-\udcff]", _HALF_EMOJI.sub("", text))


def decoded(text: str) -> str:
    if text.isascii() or not re.search("[\udc80-\udcff]", text):
        return text
    if not decodes(text):
        raise BadRecord(*NOT_UTF8)
    return _HALF_EMOJI.sub("\ufffd", text)


def objects(cell: str) -> list[dict[str, Any]]:
    """A list of objects in one cell."""
    found = literals.parsed(cell)
    if not isinstance(found, list) or not all(isinstance(each, dict) for each in found):
        raise _bad("a list", cell, "JSON")
    return found


def items(cell: str, keys: str, links: bool = False) -> list[str]:
    """A list in one cell, as JSON, Python, R or a person writes it. Of an object, the first of `keys` that it has."""
    check_length(cell, "a list")
    cell = cell.strip()
    if "{" in cell[:3]:
        found = (next((str(each[key]) for key in keys.split() if each.get(key)), "") for each in objects(cell))
        return [item for item in found if item]
    if cell.startswith('["'):  # its letters may be escaped
        with suppress(ValueError, TypeError):
            cell = " ".join(json.loads(cell)).encode(errors="replace").decode()
    inner = re.sub(r"^(?:\[|c\()(.*)[\])]$", r"\1", cell, flags=re.DOTALL)
    parts = re.split(r"(?<![,;|])[,;|]*\s+|[,;|](?=['\"]?https?://)" if links else r"[\s,;|]+", inner)
    return [item for part in parts if (item := part.strip("'\"")) not in EMPTY_CELLS]


def text(value: Any, field: str) -> str | None:
    if value is None or (type(value) is str and len(value) <= MAX_TEXT):
        return value
    if type(value) is str:
        check_length(value, field)
    raise _bad(field, value, "text")


def count(value: Any, field: str) -> int | None:
    """A count. The API's -1 and its old "100+" both mean that it is not known."""
    if type(value) is int and value < 2**63:
        return value if value >= 0 else None
    if value is None or value in ("", "100+"):
        return None
    written = str(value).strip()
    if found := re.fullmatch(r"(-?\d{1,15})(?:[.,]0(?:0|0{3,})?)?", written):
        return count(int(found[1]), field)
    if re.fullmatch(r"\d{1,3}([.,'’\s])\d{3}(?:\1\d{3}){0,3}(?:[.,]00?)?", written) and not re.fullmatch(
        r"\d+\.000", written
    ):
        return int(re.sub(r"[.,]00?$|\D", "", written))
    if re.fullmatch(r"\d(\.\d+)?[eE]\+0?\d", written):
        return round(float(written))
    if found := re.fullmatch(r"(\d{1,3}(?:\.\d\d?)?) ?([kKM])", written):  # as a web page shows it
        return round(float(found[1]) * (10**6 if found[2] == "M" else 1000))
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
