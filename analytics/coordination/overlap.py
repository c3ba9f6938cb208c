"""Tests pairs of accounts that share the same rare things, at any delay, against fans of the same sources."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analytics.coordination import chance, pairing
from analytics.coordination.outcome import Outcome, pairs_among
from analytics.coordination.pairing import NEIGHBOURS, ByAccount, Population
from analytics.coordination.rates import on_the_clock

KINDS = ("retweet", "link", "text")
MOST_ACCOUNTS = NEIGHBOURS  # of a thing that is rare
FEWEST_THINGS = 5
LEAST_RATIO = 2  # to what fans would share
LEAST_SHARE = 0.1  # of all that the less active account shared
FEWEST_UNSEEN = 10
ONE_GO = 180  # seconds: the longest pause between the parts of one act
ANY_DELAY = 2**33


def rare(acts: pd.DataFrame) -> pd.DataFrame:
    return acts[np.bincount(acts["item"])[acts["item"]] <= MOST_ACCOUNTS]


def testable_pairs(acts: pd.DataFrame) -> int:
    return pairs_among(rare(acts[["item", "account"]])["account"].to_numpy(), FEWEST_THINGS)


def compare(acts: pd.DataFrame, population: Population, most: float) -> Iterator[Outcome]:
    """`most` is the p-value that a pair must reach.

    `acts` include those that nobody else shared. They may have a `source`, and how much that has `offered`.
    """
    everything, acts = np.bincount(acts["account"]), rare(acts)
    account, item, time = (acts[name].to_numpy() for name in ("account", "item", "time"))
    index, sizes = ByAccount(account, item), np.bincount(item)[item]
    clocked, wholes = on_the_clock(time), _wholes(acts)
    nowhere = np.zeros(len(acts), np.int64)
    pools = [_Pool(account, sizes, nowhere, nowhere)]
    if "source" in acts:
        pools.append(_Pool(account, sizes, acts["source"].to_numpy() + 1, acts["offered"].to_numpy()))
    for a, b in pairing.candidates(acts[sizes > 1], ANY_DELAY, FEWEST_THINGS, 3, population):
        pair, one, partner = index.lesser(a, b)
        other = index.find(partner, item[one], item[one])
        both = other >= 0
        both &= ~(clocked[one] & clocked[other])  # as two feeds of the same news would
        chances = np.max([pool.chance(one, partner, both) for pool in pools], axis=0)
        things, trials, expected = np.bincount(pair, both), np.bincount(pair), np.bincount(pair, chances)
        repeats = [
            pd.Index((pair[both] << 32) + act[rows[both]]).duplicated() for act in wholes for rows in (one, other)
        ]
        observed = np.bincount(pair[both][~np.any(repeats, axis=0)], minlength=len(a))
        longest = np.zeros(len(a), np.int64)
        np.maximum.at(longest, pair[both], np.abs(time[one[both]] - time[other[both]]))
        p_value = chance.tail(observed, trials, expected)
        compared = {"a": a, "b": b, "window": longest, "observed": observed, "expected": expected, "shared": trials}
        compared |= {"p_value": p_value, "risk": p_value / most}
        least = np.maximum(LEAST_RATIO * expected, LEAST_SHARE * np.minimum(everything[a], everything[b]))
        compared["enough"] = (things >= least) & (observed >= FEWEST_THINGS)
        yield Outcome.of(
            pd.DataFrame(compared), pairing.meetings(acts, a, pair[both], one[both], other[both]), "overlap"
        )


def _wholes(acts: pd.DataFrame) -> list[np.ndarray]:
    """Ways to number the actions so that the parts of one act, which count once, have one number.

    These are the links of one post; what an account shares in one go from one author or site, such as a thread or an
    album; and, since the author may be unknown, things that exactly the same accounts share, in one go.
    """
    account, item, time = (acts[name].to_numpy() for name in ("account", "item", "time"))
    sharers = np.zeros(item.max(initial=0) + 1, np.uint64)
    np.add.at(sharers, item, pd.util.hash_array(account))
    origins = [sharers[item]]
    if "source" in acts:
        origins.append(np.where(acts["source"] < 0, -1 - item, acts["source"]))
    found = [acts["post"].to_numpy()]
    for origin in origins:
        order = np.lexsort((time, origin, account))
        begins = (np.diff(account[order]) != 0) | (np.diff(origin[order]) != 0) | (np.diff(time[order]) > ONE_GO)
        found.append(np.zeros(len(acts), np.int64))
        found[-1][order[1:]] = np.cumsum(begins)
    return found


class _Pool:
    """Accounts pick things from each source as often as they are seen to, and popular things more often."""

    def __init__(self, account: np.ndarray, sizes: np.ndarray, source: np.ndarray, offered: np.ndarray) -> None:
        self._account, self._sizes, self._source = account, sizes, source
        self._picks, self._all_picks = ByAccount(account, source), np.bincount(source)[source]
        # A source has things that nobody picked: the more so, the more were picked only once (Chao, 1984).
        seen, once, twice = (np.bincount(source, each / sizes) for each in (1, sizes == 1, sizes == 2))
        self._things = np.maximum((seen + FEWEST_UNSEEN + once * (once - 1) / (2 * twice + 2))[source], offered)

    def chance(self, one: np.ndarray, partner: np.ndarray, both: np.ndarray) -> np.ndarray:
        """That `partner` shares the thing of each action in `one`. The pair's own picks make nothing popular."""
        source, things = self._source[one], self._things[one]
        own, theirs = (self._picks.count(account, source) for account in (self._account[one], partner))
        unseen = np.minimum(self._all_picks[one] / things, 1) / 2  # the weight of a thing that nobody else picked
        weight = self._sizes[one] - 1 - both + unseen
        rest = self._all_picks[one] - own - theirs + unseen * things - weight
        return ((theirs - both) * weight / np.maximum(rest, unseen)).clip(max=1)
