"""Spans of time: the period that limits an analysis, and durations in words."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from cypher.errors import FlocklensError, Option
from cypher.wording import counted

MINUTE, HOUR, DAY = 60, 3600, 86_400
UNITS = {DAY: "day", HOUR: "hour", MINUTE: "minute", 1: "second"}
MIN_UNITS = 5  # a duration is rounded to the largest unit of which it has at least this many


@dataclass(frozen=True)
class Period:
    """From `since` up to but not including `until`, both ISO 8601 in UTC. A limited period holds no undated tweet."""

    since: str | None = None
    until: str | None = None

    @classmethod
    def of(cls, since: str | None = None, until: str | None = None) -> "Period":
        """From dates or times as a user gives them. A date as `until` includes that day."""
        period = cls(_moment(since, Option("since")), _moment(until, Option("until"), end_of_day=True))
        if period.since and period.until and period.since >= period.until:
            raise FlocklensError(Option("since"), " must come before ", Option("until"), ".")
        return period

    def __bool__(self) -> bool:
        return bool(self.since or self.until)

    def __str__(self) -> str:
        return f"{self.since or 'the start'} up to {self.until or 'the end'}" if self else "all times"

    def parameters(self) -> dict[str, Any]:
        """For the Cypher `$always OR $since <= t.created_at < $until`."""
        since, until = self.since or "0001-01-01T00:00Z", self.until or "9999-01-01T00:00Z"
        return {"always": not self, "since": datetime.fromisoformat(since), "until": datetime.fromisoformat(until)}


def _moment(text: str | None, option: Option, end_of_day: bool = False) -> str | None:
    if text is None:
        return None
    try:
        time = datetime.fromisoformat(text.strip())
        if end_of_day and len(text.strip()) <= len("2020-10-01"):
            time += timedelta(days=1)
        return f"{time.astimezone(UTC) if time.tzinfo else time:%Y-%m-%dT%H:%M:%S}Z"
    except (ValueError, OverflowError):
        raise FlocklensError(
            option, f" takes a date or time such as 2020-10-01 or 2020-10-01T12:00Z, not {text!r}."
        ) from None


def duration(seconds: float, precision: int = 1) -> str:
    """A duration in words, rounded to the nearest unit. No unit is finer than `precision`, which is one of UNITS."""
    unit = _unit_for(seconds, precision)
    return _in_words(math.floor(seconds / unit + 0.5) * unit, unit)


def at_most(seconds: float, precision: int = 1) -> str:
    """The longest that can have passed between two times that are `seconds` apart, in words, to follow "within".

    The times are known only to `precision`, so two posts with the same date and no time are within 1 day.
    """
    longest = max(seconds + precision - 1, 1)
    unit = _unit_for(longest, precision)
    return _in_words(math.ceil(longest / unit) * unit, unit)


def _unit_for(seconds: float, precision: int) -> int:
    return next(unit for unit in UNITS if seconds >= MIN_UNITS * unit or unit <= precision)


def _in_words(seconds: int, unit: int) -> str:
    """`seconds` is a whole number of `unit`."""
    unit = next(each for each in UNITS if seconds % each == 0) if seconds else unit
    if unit == MINUTE and seconds > HOUR:
        return f"{_in_words(seconds - seconds % HOUR, HOUR)} {_in_words(seconds % HOUR, MINUTE)}"
    return counted(seconds // unit, UNITS[unit])


def iso(seconds: int) -> str:
    return f"{(datetime(1970, 1, 1) + timedelta(seconds=int(seconds))).isoformat()}Z"
