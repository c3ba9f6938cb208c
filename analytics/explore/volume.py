"""Tweets per day, including the days without any."""

from collections.abc import Mapping
from datetime import date, timedelta
from itertools import pairwise


def every_day(days: Mapping[str, int]) -> dict[str, int]:
    """`days`, by ISO date, with a 0 for each day that is missing between the first and the last."""
    numbers = [date.fromisoformat(day).toordinal() for day in days]
    span = range(min(numbers), max(numbers) + 1) if numbers else ()
    return {day: days.get(day, 0) for day in (date.fromordinal(number).isoformat() for number in span)}


def gaps(days: Mapping[str, int]) -> list[tuple[str, str, int]]:
    """The first day, the last day and the length of each run of missing days, longest first."""
    one = timedelta(days=1)
    found = [
        (str(before + one), str(after - one), (after - before).days - 1)
        for before, after in pairwise(sorted(map(date.fromisoformat, days)))
        if after - before > one
    ]
    return sorted(found, key=lambda gap: -gap[2])
