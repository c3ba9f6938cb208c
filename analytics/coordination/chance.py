"""Tests pairs of accounts that do the same thing within a window. docs/coordination.md states the method."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import binom

from analytics.coordination import pairing
from analytics.coordination.pairing import ByAccount, Population
from analytics.coordination.rates import on_the_clock
from analytics.coordination.results import PairResults, pairs_among

MIN_OCCASIONS = 3
OCCASION_GAP = 3  # windows; joint actions that follow each other sooner are one occasion
MAX_COUNTED = 10_000_000  # pairs of actions; with more, the number of testable pairs is only bounded
JOINING_P_VALUE = 0.02  # divided by the number of accounts. So at most 1% of a ring is false (Simes, 1986)


def testable_pairs(acts: pd.DataFrame) -> int:
    """How many pairs have enough items in common to be tested, or an upper bound where counting would be slow."""
    acts = acts[np.bincount(acts["account"])[acts["account"]] >= MIN_OCCASIONS]
    sizes, (rows, accounts) = np.bincount(acts["item"]), pd.factorize(acts["account"])
    meetings = int((sizes * (sizes - 1)).sum()) // 2
    if not 0 < meetings <= MAX_COUNTED:
        return min(meetings // MIN_OCCASIONS, len(accounts) * (len(accounts) - 1) // 2)
    used = sparse.csr_array((np.ones(len(acts), np.int32), (rows, acts["item"])))
    return (int(((used @ used.T).data >= MIN_OCCASIONS).sum()) - len(accounts)) // 2


def tail(observed: np.ndarray, trials: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """The probability of `observed` or more. One mean rate gives a heavier tail than mixed rates (Hoeffding, 1956)."""
    return binom.sf(observed - 1, trials, (mean / np.maximum(trials, 1)).clip(max=1))


def occasions(owner: np.ndarray, time: np.ndarray, window: int, owners: int) -> np.ndarray:
    """For each owner, its number of occasions: runs of its times without a gap of over OCCASION_GAP windows."""
    order = np.lexsort((time, owner))
    fresh = (np.diff(owner[order], prepend=-1) > 0) | (np.diff(time[order], prepend=0) > OCCASION_GAP * window)
    return np.bincount(owner[order][fresh], minlength=owners)


@dataclass(frozen=True)
class Thresholds:
    """The p-values that a pair must reach, under each explanation."""

    timing: float
    presence: float

    @classmethod
    def sharing(cls, error_rate: float, testable: int, actions: Iterable[pd.DataFrame]) -> Self:
        """Bonferroni's thresholds. Presence is not conditional on shared items, so all active pairs count for it."""
        everyone = sum(pairs_among(acts["account"].to_numpy(), MIN_OCCASIONS) for acts in actions)
        return cls(error_rate / testable, error_rate / everyone)


def compare(
    kind: str, acts: pd.DataFrame, window: int, population: Population, limits: Thresholds
) -> Iterator[PairResults]:
    """Tests the candidate pairs for one kind and window. `acts` come from `with_rates`."""
    account, item, time, rate, near = (acts[name].to_numpy() for name in ("account", "item", "time", "rate", "near"))
    activity, index = population.activity, ByAccount(account, item)
    timed = population.scheduled[account] & on_the_clock(time)
    crowds, company = np.bincount(account, near > 0), np.bincount(account, near)
    for a, b in pairing.candidates(acts, window, 2, 2, population):
        pair, one, partner = index.lesser(a, b)
        other = index.find(partner, item[one], item[one])
        common = (other >= 0) & ~(timed[one] & timed[other])  # scheduling explains these meetings
        pair, one, other = pair[common], one[common], other[common]
        close = np.abs(time[one] - time[other]) <= window
        observed = occasions(pair[close], time[one[close]], window, len(a))

        # Timing: given the items that both acted on, how often would they meet?
        shared = np.bincount(pair, minlength=len(a))
        means = [np.bincount(pair, (rate[one] + rate[other]) / 2, len(a))]
        timing, presence = tail(observed, shared, means[0]), np.zeros(len(a))
        # Presence: given the crowds that one acted in, how often would an account as active as the other be there?
        for there, visitor in ((a, b), (b, a)):
            share = activity[visitor] / (activity.sum() - activity[there])
            means.append(np.minimum(company[there] * share, crowds[there]))
            presence = np.maximum(presence, tail(observed, crowds[there], means[-1]))
        compared = {"a": a, "b": b, "window": window, "observed": observed, "shared": shared}
        compared |= {"expected": np.max(means, axis=0), "p_value": np.maximum(timing, presence)}
        compared["risk"] = np.maximum(timing / limits.timing, presence / limits.presence)
        compared["enough"] = observed >= MIN_OCCASIONS
        joint = pairing.meetings(acts, a, pair[close], one[close], other[close])
        yield PairResults.of(pd.DataFrame(compared), joint, kind, joining=JOINING_P_VALUE / np.count_nonzero(activity))
