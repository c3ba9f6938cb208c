"""A span of time that limits an analysis."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from cypher.errors import FlocklensError


@dataclass(frozen=True)
class Period:
    """From `since` up to but not including `until`, both ISO 8601 in UTC. A limited period holds no undated tweet."""

    since: str | None = None
    until: str | None = None

    @classmethod
    def of(cls, since: str | None = None, until: str | None = None) -> "Period":
        """From dates or times as a user gives them. A date as `until` includes that day."""
        period = cls(_moment(since, "--since", 0), _moment(until, "--until", 1))
        if period.since and period.until and period.since >= period.until:
            raise FlocklensError("--since must come before --until.")
        return period

    def __bool__(self) -> bool:
        return bool(self.since or self.until)

    def __str__(self) -> str:
        return f"{self.since or 'the start'} up to {self.until or 'the end'}" if self else "all times"

    def parameters(self) -> dict[str, Any]:
        """For the Cypher `$always OR $since <= t.created_at < $until`."""
        since, until = self.since or "0001-01-01T00:00Z", self.until or "9999-01-01T00:00Z"
        return {"always": not self, "since": datetime.fromisoformat(since), "until": datetime.fromisoformat(until)}


def _moment(text: str | None, option: str, days_after_a_date: int) -> str | None:
    if text is None:
        return None
    try:
        time = datetime.fromisoformat(text.strip())
        time += timedelta(days=days_after_a_date * (len(text.strip()) <= len("2020-10-01")))
        return f"{time.astimezone(UTC) if time.tzinfo else time:%Y-%m-%dT%H:%M:%S}Z"
    except (ValueError, OverflowError):
        raise FlocklensError(
            f"{option} takes a date or time such as 2020-10-01 or 2020-10-01T12:00Z, not {text!r}."
        ) from None


def duration(seconds: int) -> str:
    """In words. It is rounded up, so that "within" stays true."""
    unit, size = next(each for each in _UNITS if seconds >= 5 * each[1] or not max(seconds, 1) % each[1])
    count = -(-seconds // size)
    return f"{count:,} {unit}{'' if count == 1 else 's'}"


_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))
