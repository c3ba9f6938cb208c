"""Finds the accounts that were collected for only part of the period, which decides who seems to be first.

Many tools fetch an account's latest 1,000 or 3,200 posts, so the busiest accounts reach back least far. The data can't
tell that from an account that was new or silent, so the sentences say only that it has no posts here.
"""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analytics.groups.record import Absence
from cypher.period import DAY, iso

MIN_POSTS = 50  # over a day or more. With fewer, an account's pauses say little
MIN_SILENCE_IN_PAUSES = 3  # how many times its longest pause an account must be missing at an end of the period
STRAY_SHARE = 0.005  # of the posts at each end of the period, such as old pinned ones, which don't count as its end
MAX_MISSING = 1 / 3
MIN_ABSENT_SHARE = 0.25  # of all posts. Absent accounts that wrote less matter only to what they took part in


class Spans:
    """When each account's collected posts begin and end. Accounts are numbers, and times are in seconds."""

    def __init__(self, accounts: np.ndarray, times: np.ndarray, size: int) -> None:
        """`size` is the number of accounts."""
        self._posts = np.bincount(accounts, minlength=size)
        self._since, self._until = np.full(size, -np.inf), np.full(size, np.inf)
        busy = self._posts[accounts] >= MIN_POSTS
        if not busy.any():
            return
        start, end = np.quantile(times, [STRAY_SHARE, 1 - STRAY_SHARE])
        posts = pd.DataFrame({"account": accounts[busy], "time": times[busy]}).sort_values("time", kind="stable")
        own = posts.assign(pause=posts.groupby("account")["time"].diff()).groupby("account")
        own = own.agg(first=("time", "min"), last=("time", "max"), pause=("pause", "max"))
        own = own[own["last"] - own["first"] >= DAY]
        silence = np.maximum(MIN_SILENCE_IN_PAUSES * own["pause"], DAY)
        late, early = own[own["first"] - start > silence], own[end - own["last"] > silence]
        self._since[late.index], self._until[early.index] = late["first"], early["last"]

    @classmethod
    def of(cls, posts: pd.DataFrame, size: int) -> Self:
        """From the table that `dated_posts` returns."""
        collected = posts["collected"].to_numpy(bool)
        return cls(posts["account"].to_numpy()[collected], posts["time"].to_numpy()[collected], size)

    def ends(self, account: int) -> tuple[str | None, str | None]:
        """The days of its first and last post; None for an end that is also that of the whole collection."""
        since, until = self._since[account], self._until[account]
        return iso(int(since))[:10] if since > -np.inf else None, iso(int(until))[:10] if until < np.inf else None

    def are_present(self, start: int, end: int) -> np.ndarray:
        """Whether each account may have been collected for all of this time."""
        return (self._since <= start) & (end <= self._until)

    def common(self, start: int, end: int) -> tuple[int, int]:
        """This time, less the ends at which the accounts that wrote over MAX_MISSING of the posts are missing."""
        since, until = (
            np.quantile(times, part, weights=self._posts, method="inverted_cdf")
            for times, part in ((self._since.clip(start), 1 - MAX_MISSING), (self._until.clip(max=end), MAX_MISSING))
        )
        return (int(since), int(until)) if since < until else (start, end)

    def cover(self, accounts: np.ndarray, times: ArrayLike) -> np.ndarray:
        """Whether each of these accounts may have been collected at its time."""
        return (self._since[accounts] <= np.asarray(times)) & (np.asarray(times) <= self._until[accounts])

    def absence(self, time: int, involved: np.ndarray) -> Absence | None:
        """The accounts that could have posted before a "first" post at `time` without being seen, if they matter.

        `involved` are the accounts that took part in what the post began.
        """
        absent = ~self.are_present(time, time)
        share, taking_part = self._posts[absent].sum() / max(self._posts.sum(), 1), absent[np.unique(involved)].sum()
        if share < MIN_ABSENT_SHARE and not taking_part:
            return None
        return Absence(int(absent.sum()), float(share), int(taking_part))
