"""Chooses the pairs of accounts that are worth a test, and lines up their actions, at a cost linear in the actions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.coordination.rates import TIME_BITS

NEIGHBOURS = 40  # how many earlier and later actions each one is paired with
ROWS_PER_BATCH = 3_000_000
Pairs = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Population:
    """Arrays with one value for each account."""

    activity: np.ndarray  # posts
    scheduled: np.ndarray  # whether it posts on quarter hours even when it acts alone
    crowd: np.ndarray  # a number that the members of a crowd share, and that is unique for any other account
    chosen: np.ndarray  # whether it is to be tested


def runs(starts: np.ndarray, lengths: np.ndarray) -> Pairs:
    """For ranges laid end to end: the range that each place is in, and its value."""
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)


def candidates(acts: pd.DataFrame, window: int, fewest: int, min_z: float, population: Population) -> Iterator[Pairs]:
    """In batches, the pairs `a < b` that were neighbours `fewest` times, and more often than their activity explains.

    `acts` are in order of item and time. Two members of one crowd are not tested as a pair.
    """
    account = acts["account"].to_numpy()
    keys, at = (acts["item"].to_numpy() << TIME_BITS) + acts["time"].to_numpy(), np.arange(len(acts))
    first = np.maximum(np.searchsorted(keys, keys - window), at - NEIGHBOURS)
    reach = np.minimum(np.searchsorted(keys, keys + window, side="right"), at + NEIGHBOURS + 1) - first
    activity, counts = population.activity, np.bincount(account)
    company = np.bincount(account, reach - 1) / np.maximum(activity.sum() - activity[: len(counts)], 1)
    order = np.flatnonzero((reach > 1) & (counts[account] >= fewest))
    order = order[np.argsort(account[order], kind="stable")]
    part_of = np.cumsum(np.bincount(account[order], reach[order])) // ROWS_PER_BATCH
    for some in np.split(order, np.flatnonzero(np.diff(part_of[account[order]])) + 1):
        owner, others = runs(first[some], reach[some])
        one, other = account[some][owner], account[others]
        met = np.sort(((one << 32) + other)[one < other])
        again, times = np.unique(
            met[fewest - 1 :][met[fewest - 1 :] == met[: len(met) - fewest + 1]], return_counts=True
        )
        a, b = again >> 32, again & (2**32 - 1)
        expected = np.maximum(company[a] * activity[b], company[b] * activity[a])
        likely = times + fewest - 1 >= expected + min_z * np.sqrt(expected)
        likely &= (population.crowd[a] != population.crowd[b]) & population.chosen[a] & population.chosen[b]
        a, b = a[likely], b[likely]
        cuts = np.flatnonzero(np.diff(np.cumsum(np.minimum(counts[a], counts[b])) // ROWS_PER_BATCH)) + 1
        yield from zip(np.split(a, cuts), np.split(b, cuts), strict=True) if len(a) else ()


class ByAccount:
    """Finds an account's rows, and among them those with a given value, such as an item or a time."""

    def __init__(self, account: np.ndarray, value: np.ndarray) -> None:
        keys = (account << TIME_BITS) + value
        self.order = np.argsort(keys)
        self._keys, self.counts = keys[self.order], np.bincount(account)

    def lesser(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row of the account with fewer in each pair: the pair's position, the row, and the other account."""
        fewer = np.where(self.counts[a] <= self.counts[b], a, b)
        pair, at = runs((np.cumsum(self.counts) - self.counts)[fewer], self.counts[fewer])
        return pair, self.order[at], (a + b - fewer)[pair]

    def find(self, account: np.ndarray, least: np.ndarray, greatest: np.ndarray) -> np.ndarray:
        """The account's first row with a value in that range, or -1."""
        at = np.searchsorted(self._keys, (account << TIME_BITS) + least).clip(max=len(self._keys) - 1)
        value = self._keys[at] - (account << TIME_BITS)
        return np.where((value >= least) & (value <= greatest), self.order[at], -1)

    def count(self, account: np.ndarray, value: np.ndarray) -> np.ndarray:
        keys = (account << TIME_BITS) + value
        return np.searchsorted(self._keys, keys, side="right") - np.searchsorted(self._keys, keys)


def meetings(acts: pd.DataFrame, a: np.ndarray, pair: np.ndarray, one: np.ndarray, other: np.ndarray) -> pd.DataFrame:
    """The meetings for `PairResults.of`. `one` and `other` are their rows of `acts`, in either order."""
    post, swap = acts["post"].to_numpy(), acts["account"].to_numpy()[one] != a[pair]
    ends = {"post_a": post[np.where(swap, other, one)], "post_b": post[np.where(swap, one, other)]}
    return pd.DataFrame({"pair": pair, "name": acts["name"].array[one]} | ends)
