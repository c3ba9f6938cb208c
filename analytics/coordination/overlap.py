"""Tests pairs of accounts that share the same rare items at any delay. The null model is fans of the same sources."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analytics.coordination import chance, pairing
from analytics.coordination.pairing import NEIGHBOURS, ByAccount, Population
from analytics.coordination.rates import on_the_clock
from analytics.coordination.results import PairResults, pairs_among

KINDS = ("retweet", "link", "text")
MAX_ACCOUNTS = NEIGHBOURS  # that may share an item for it to be rare
MIN_ITEMS = 5
MIN_RATIO = 2  # of the items in common to those that fans would have
MIN_SHARE = 0.1  # of all that the less active account shared
MIN_UNSEEN = 10  # items that every source is assumed to have besides the picked ones
MAX_PAUSE = 180  # seconds: the longest pause between the parts of one act
ANY_DELAY = 2**33


def rare(acts: pd.DataFrame) -> pd.DataFrame:
    return acts[np.bincount(acts["item"])[acts["item"]] <= MAX_ACCOUNTS]


def testable_pairs(acts: pd.DataFrame) -> int:
    return pairs_among(rare(acts[["item", "account"]])["account"].to_numpy(), MIN_ITEMS)


def compare(acts: pd.DataFrame, population: Population, threshold: float) -> Iterator[PairResults]:
    """`threshold` is the p-value that a pair must reach.

    `acts` include items that nobody else shared. They may have a `source`, and its number of posts, `offered`.
    """
    everything, acts = np.bincount(acts["account"]), rare(acts)
    account, item, time = (acts[name].to_numpy() for name in ("account", "item", "time"))
    index, sizes = ByAccount(account, item), np.bincount(item)[item]
    clocked, act_numbers = on_the_clock(time), _act_numbers(acts)
    nowhere = np.zeros(len(acts), np.int64)
    models = [_PickingModel(account, sizes, nowhere, nowhere)]
    if "source" in acts:
        models.append(_PickingModel(account, sizes, acts["source"].to_numpy() + 1, acts["offered"].to_numpy()))
    for a, b in pairing.candidates(acts[sizes > 1], ANY_DELAY, MIN_ITEMS, 3, population):
        pair, one, partner = index.lesser(a, b)
        other = index.find(partner, item[one], item[one])
        both = other >= 0
        both &= ~(clocked[one] & clocked[other])  # as two feeds of the same news would
        chances = np.max([model.chance(one, partner, both) for model in models], axis=0)
        items, trials, expected = np.bincount(pair, both), np.bincount(pair), np.bincount(pair, chances)
        repeats = [
            pd.Index((pair[both] << 32) + act[rows[both]]).duplicated() for act in act_numbers for rows in (one, other)
        ]
        observed = np.bincount(pair[both][~np.any(repeats, axis=0)], minlength=len(a))
        longest = np.zeros(len(a), np.int64)
        np.maximum.at(longest, pair[both], np.abs(time[one[both]] - time[other[both]]))
        p_value = chance.tail(observed, trials, expected)
        compared = {"a": a, "b": b, "window": longest, "observed": observed, "expected": expected, "shared": trials}
        compared |= {"p_value": p_value, "risk": p_value / threshold}
        least = np.maximum(MIN_RATIO * expected, MIN_SHARE * np.minimum(everything[a], everything[b]))
        compared["enough"] = (items >= least) & (observed >= MIN_ITEMS)
        yield PairResults.of(
            pd.DataFrame(compared), pairing.meetings(acts, a, pair[both], one[both], other[both]), "overlap"
        )


def _act_numbers(acts: pd.DataFrame) -> list[np.ndarray]:
    """Several numberings of the actions. Actions with the same number in any of them are one act, and count once.

    One act is: the links of one post; what an account shares without a pause from one author or site, such as a thread
    or an album; or, since the author may be unknown, what it shares without a pause with exactly the same accounts.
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
        begins = (np.diff(account[order]) != 0) | (np.diff(origin[order]) != 0) | (np.diff(time[order]) > MAX_PAUSE)
        found.append(np.zeros(len(acts), np.int64))
        found[-1][order[1:]] = np.cumsum(begins)
    return found


class _PickingModel:
    """The null model: accounts pick from each source as often as they are seen to, and prefer popular items."""

    def __init__(self, account: np.ndarray, sizes: np.ndarray, source: np.ndarray, offered: np.ndarray) -> None:
        self._account, self._sizes, self._source = account, sizes, source
        self._picks, self._all_picks = ByAccount(account, source), np.bincount(source)[source]
        # The number of items that nobody picked is estimated from those picked once and twice (Chao, 1984).
        seen, once, twice = (np.bincount(source, each / sizes) for each in (1, sizes == 1, sizes == 2))
        self._items = np.maximum((seen + MIN_UNSEEN + once * (once - 1) / (2 * twice + 2))[source], offered)

    def chance(self, one: np.ndarray, partner: np.ndarray, both: np.ndarray) -> np.ndarray:
        """The probability that `partner` shares the item of each action in `one`, without the pair's own picks."""
        source, items = self._source[one], self._items[one]
        own, theirs = (self._picks.count(account, source) for account in (self._account[one], partner))
        unseen = np.minimum(self._all_picks[one] / items, 1) / 2  # the weight of an item that nobody else picked
        weight = self._sizes[one] - 1 - both + unseen
        rest = self._all_picks[one] - own - theirs + unseen * items - weight
        return ((theirs - both) * weight / np.maximum(rest, unseen)).clip(max=1)
