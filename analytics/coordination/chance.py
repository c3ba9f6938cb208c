"""Tests pairs of accounts that do the same thing within a window. docs/coordination.md states the method."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import binom

from analytics.coordination import pairing
from analytics.coordination.outcome import Outcome, pairs_among
from analytics.coordination.pairing import ByAccount, Population
from analytics.coordination.rates import on_the_clock

FEWEST_OCCASIONS = 3
OCCASION = 3  # windows; joint actions that follow each other sooner are one occasion
MOST_COUNTED = 10_000_000
JOINING = 0.02  # over the number of accounts. With two such pairs, 1% of a ring may be false (Simes, 1986)


def testable_pairs(acts: pd.DataFrame) -> int:
    """How many pairs have enough items in common to be tested, or an upper bound where counting would be slow."""
    acts = acts[np.bincount(acts["account"])[acts["account"]] >= FEWEST_OCCASIONS]
    sizes, (rows, accounts) = np.bincount(acts["item"]), pd.factorize(acts["account"])
    meetings = int((sizes * (sizes - 1)).sum()) // 2
    if not 0 < meetings <= MOST_COUNTED:
        return min(meetings // FEWEST_OCCASIONS, len(accounts) * (len(accounts) - 1) // 2)
    used = sparse.csr_array((np.ones(len(acts), np.int32), (rows, acts["item"])))
    return (int(((used @ used.T).data >= FEWEST_OCCASIONS).sum()) - len(accounts)) // 2


def tail(observed: np.ndarray, trials: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """The chance of so many or more. A binomial at the mean rate has a heavier tail than a mix (Hoeffding, 1956)."""
    return binom.sf(observed - 1, trials, (mean / np.maximum(trials, 1)).clip(max=1))


def occasions(owner: np.ndarray, time: np.ndarray, window: int, owners: int) -> np.ndarray:
    """For each owner, on how many occasions its times fall."""
    order = np.lexsort((time, owner))
    fresh = (np.diff(owner[order], prepend=-1) > 0) | (np.diff(time[order], prepend=0) > OCCASION * window)
    return np.bincount(owner[order][fresh], minlength=owners)


@dataclass(frozen=True)
class Thresholds:
    """The p-values that a pair must reach, under each explanation."""

    timing: float
    presence: float

    @classmethod
    def sharing(cls, error_rate: float, testable: int, actions: Iterable[pd.DataFrame]) -> Self:
        """Presence does not take the items in common as given, so it pays for the pairs that have none too."""
        everyone = sum(pairs_among(acts["account"].to_numpy(), FEWEST_OCCASIONS) for acts in actions)
        return cls(error_rate / testable, error_rate / everyone)


def compare(kind: str, acts: pd.DataFrame, window: int, population: Population, most: Thresholds) -> Iterator[Outcome]:
    """`acts` have their rates for this window."""
    account, item, time, rate, near = (acts[name].to_numpy() for name in ("account", "item", "time", "rate", "near"))
    activity, index = population.activity, ByAccount(account, item)
    timed = population.scheduled[account] & on_the_clock(time)
    crowds, company = np.bincount(account, near > 0), np.bincount(account, near)
    for a, b in pairing.candidates(acts, window, 2, 2, population):
        pair, one, partner = index.lesser(a, b)
        other = index.find(partner, item[one], item[one])
        common = (other >= 0) & ~(timed[one] & timed[other])  # the clock explains those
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
        compared["risk"] = np.maximum(timing / most.timing, presence / most.presence)
        compared["enough"] = observed >= FEWEST_OCCASIONS
        joint = pairing.meetings(acts, a, pair[close], one[close], other[close])
        yield Outcome.of(pd.DataFrame(compared), joint, kind, joining=JOINING / np.count_nonzero(activity))
