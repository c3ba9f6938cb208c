"""Tests pairs of accounts that start posting at the same moments, whatever they post."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import poisson

from analytics.coordination import pairing
from analytics.coordination.pairing import ByAccount, Population
from analytics.coordination.rates import count_between
from analytics.coordination.results import PairResults, pairs_among
from cypher.period import DAY, MINUTE

SILENCE = 1800  # seconds before a post that starts a session
WINDOW = 120  # seconds between two starts that meet
MIN_MEETINGS = 4
MIN_SPAN = 3 * DAY
DAY_SHIFTS = DAY * np.array([1, 2, 3, 7])
MINUTE_SHIFTS = MINUTE * np.array([10, 15, 20, 25, 30])


def session_starts(posts: pd.DataFrame) -> pd.DataFrame:
    """The starts as actions on one item, oldest first. Only collected posts count, since others show no silences."""
    posts = posts.loc[posts["collected"], ["account", "time"]]
    silent = posts.groupby("account")["time"].diff().fillna(posts["time"] - posts["time"].min())
    starts = posts[silent >= SILENCE].reset_index(names="post")
    return starts.assign(item=0, name="")


def testable_pairs(starts: pd.DataFrame) -> int:
    enough = len(starts) and np.ptp(starts["time"]) >= MIN_SPAN
    return pairs_among(starts["account"].to_numpy(), MIN_MEETINGS) if enough else 0


def compare(
    starts: pd.DataFrame, causes: sparse.csr_array, population: Population, threshold: float
) -> Iterator[PairResults]:
    """`threshold` is the p-value that a pair must reach.

    `causes` has a row for each post, with the items that it shares or answers. Other tests cover those items.
    """
    account, time, post = (starts[name].to_numpy() for name in ("account", "time", "post"))
    index = ByAccount(account, time)
    company = np.bincount(account, count_between(time, -WINDOW, WINDOW) - 1)
    sessions = replace(population, activity=index.counts)
    for a, b in pairing.candidates(starts, WINDOW, MIN_MEETINGS, 5, sessions):
        pair, one, partner = index.lesser(a, b)
        other = index.find(partner, time[one] - WINDOW, time[one] + WINDOW)
        met = np.flatnonzero(other >= 0)
        met = met[causes[post[one[met]]].multiply(causes[post[other[met]]]).sum(axis=1) == 0]
        observed = np.bincount(pair[met], minlength=len(a))

        # First baseline: many others started at those moments too, because of news or a posting service.
        means = [company[x] * index.counts[y] / (len(starts) - index.counts[x]) for x, y in ((a, b), (b, a))]
        # Shifted baselines: the pair keeps the same hours, or both were online anyway. Hits start at 1 as smoothing.
        for shifts in (DAY_SHIFTS, MINUTE_SHIFTS):
            hits, inside = np.ones(len(a)), np.zeros(len(a))
            for shift in (*shifts, *-shifts):
                then = time[one] + shift
                hits += np.bincount(pair, index.find(partner, then - WINDOW, then + WINDOW) >= 0, len(a))
                inside += np.bincount(pair, (then >= time[0]) & (then <= time[-1]), len(a))
            means.append(hits * np.bincount(pair) / np.maximum(inside, 1))
        expected = np.max(means, axis=0)
        p_value = poisson.sf(observed - 1, expected)
        compared = {"a": a, "b": b, "window": WINDOW, "observed": observed, "expected": expected, "p_value": p_value}
        compared |= {"shared": np.bincount(pair), "risk": p_value / threshold}
        compared["enough"] = observed >= MIN_MEETINGS
        yield PairResults.of(
            pd.DataFrame(compared), pairing.meetings(starts, a, pair[met], one[met], other[met]), "rhythm"
        )
