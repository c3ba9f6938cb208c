"""How finely times are known, so that none is stated or compared more finely than that.

A file may give only the minute or the date, and the graph holds such a time as the start of that minute or day. So the
precision is inferred from the times. A precision is one of `cypher.period.UNITS`, in seconds.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING

from cypher.period import DAY, HOUR, MINUTE, UNITS, duration

if TYPE_CHECKING:
    import numpy as np

_CHARACTERS = {DAY: 10, HOUR: 13, MINUTE: 16, 1: 19}  # how much of an ISO time each precision shows
SIGNIFICANCE = 0.01  # for one account's round times, after Bonferroni's correction for the number of accounts


def precision_of(times: Iterable[int | str]) -> int:
    """The precision of a few times, in seconds or ISO 8601: the largest unit of which all are whole numbers."""
    seconds = {int(datetime.fromisoformat(time).timestamp()) if isinstance(time, str) else time for time in times}
    return next(unit for unit in UNITS if all(time % unit == 0 for time in seconds))


def precisions(accounts: "np.ndarray", times: "np.ndarray") -> "np.ndarray":
    """The precision of each post's time, since a collection's files may differ. `accounts` are integer codes.

    An account's precision is a minute, or an hour, if all its times are whole ones and chance does not explain that. A
    bare date is judged post by post, since a time is seldom midnight by chance.
    """
    import numpy as np  # slow to import

    posts = np.bincount(accounts)
    by_account = np.ones(len(posts), np.int32)
    for unit in (MINUTE, HOUR):
        whole = (np.bincount(accounts[times % unit > 0], minlength=len(posts)) == 0) & (posts > 0)
        chance = (by_account / unit) ** posts * (posts > 0)
        by_account[whole & (beyond_chance(whole.sum(), chance.sum()) | (chance * len(posts) < SIGNIFICANCE))] = unit
    found, midnight = by_account[accounts], times % DAY == 0
    found[midnight & beyond_chance(midnight.sum(), found.sum() / DAY)] = DAY
    return found


def beyond_chance(count: int, expected: float) -> bool:
    """Whether so many round times show rounding: twice those expected (for schedulers), plus 3 standard deviations."""
    return bool(count > 2 * expected + 3 * expected**0.5)


def stated(time: str, precision: int | None = None) -> str:
    """An ISO time for reading, as far as it is known. Without `precision`, midnight and 0 seconds are left out."""
    if precision is None:
        precision = precision_of([time])
        precision = MINUTE if precision == HOUR else precision
    return time[: _CHARACTERS[precision]].replace("T", " ") + ("h" if precision == HOUR else "")


def gap(seconds: int, precision: int, form: str = "+{}") -> str:
    """The time between two posts, in words. Equal times read as "same minute", or whatever their precision is."""
    return form.format(duration(seconds, precision)) if seconds else f"same {UNITS[precision]}"
