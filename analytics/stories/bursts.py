"""Finds the terms that many accounts took up at once.

Time is measured in posts: they are cut, oldest first, into PERIODS of equal size. So nights, and gaps in the
collecting, make no bursts.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import xlogy

PERIODS = 96
WIDTHS = (1, 2, 4, 8, 16)  # of a burst, in periods
LEAST_LIFT = 10  # a term's rate in the burst, over its rate at other times
LEAST_SURPRISE = 20  # a log-likelihood ratio. Chance gives it less than once in a hundred million tries
FEWEST_IN_A_PERIOD = 3  # accounts, in a burst's best period
_TERMS_AT_ONCE = 20_000

Uses = Callable[[int, int], tuple[np.ndarray, np.ndarray]]  # the posts and terms (numbers) in a range of posts


@dataclass(frozen=True)
class Burst:
    term: int
    rows: np.ndarray  # its posts, in order
    surprise: float
    before: np.ndarray  # the earlier posts with the term


def bursts(uses: Uses, accounts: np.ndarray, written: np.ndarray, most: int) -> list[Burst]:
    """`accounts` are those of all posts, and `written` the rows that can have terms. Most surprising first."""
    if len(written) < PERIODS:
        return []
    edges = np.append(written[np.arange(PERIODS) * len(written) // PERIODS], len(accounts))
    periods = list(pairwise(edges))
    terms = pd.Index(np.unique(np.concatenate([_repeated(uses(*period)[1]) for period in periods])))
    counts, stride = np.zeros((len(terms), PERIODS), np.int32), accounts.max() + 1
    for at, period in enumerate(periods):
        rows, numbers = _among(terms, *uses(*period))
        counts[:, at] = np.bincount(distinct(numbers * stride + accounts[rows]) // stride, minlength=len(terms))
    wanted = np.flatnonzero(counts.max(axis=1) >= FEWEST_IN_A_PERIOD)
    parts = np.array_split(wanted, 1 + len(wanted) // _TERMS_AT_ONCE)
    found = pd.concat([_best_windows(counts[part]).set_index(terms[part]) for part in parts])
    found = found[found["surprise"] >= LEAST_SURPRISE].sort_values("surprise", ascending=False, kind="stable")[:most]
    keys = []
    for period in periods:
        rows, numbers = _among(found.index, *uses(*period))
        keys.append(numbers * len(accounts) + rows)
    numbers, rows = np.divmod(distinct(np.concatenate(keys)), len(accounts))
    starts = np.searchsorted(numbers, np.arange(len(found) + 1))
    result = []
    for at, (term, surprise, start, end) in enumerate(found.itertuples()):
        every = rows[starts[at] : starts[at + 1]]
        some = every[_exact_span(np.searchsorted(written, every) * PERIODS / len(written), start, end)]
        result.append(Burst(term, some, surprise, before=every[every < some[0]]))
    return result


def _exact_span(times: np.ndarray, start: int, end: int) -> slice:
    """The run of uses, round this window of periods, that the burst's rate explains better than the usual rate.

    Without it, a stray use just before the burst would be named as its first.
    """
    inside = np.flatnonzero((times >= start - 1) & (times < end + 1))
    rate = len(inside) / (end - start)
    usual = min((len(times) - len(inside) + 1) / (PERIODS - end + start), rate / LEAST_LIFT)
    gain = np.arange(len(times)) * np.log(rate / usual) - times * (rate - usual)  # a log-likelihood ratio, summed
    middle = inside[len(inside) // 2]
    return slice(gain[: middle + 1].argmin(), middle + gain[middle:].argmax() + 1)


def distinct(values: np.ndarray) -> np.ndarray:
    """In order. Sorting is several times quicker than `np.unique`, which hashes."""
    values = np.sort(values)
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def _repeated(terms: np.ndarray) -> np.ndarray:
    terms, gap = np.sort(terms), FEWEST_IN_A_PERIOD - 1
    return distinct(terms[gap:][terms[gap:] == terms[:-gap]])


def _among(wanted: pd.Index, rows: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    numbers = wanted.get_indexer(terms)
    return rows[numbers >= 0], numbers[numbers >= 0]


def _best_windows(counts: np.ndarray) -> pd.DataFrame:
    """For each row of accounts by period, the window least like an even spread."""
    sums = np.pad(counts.cumsum(axis=1), ((0, 0), (1, 0)))
    total = sums[:, -1]
    windows = np.stack([(sums[:, width:] - sums[:, :-width]).argmax(axis=1) for width in WIDTHS])
    every, widths = np.arange(len(counts)), np.array(WIDTHS)[:, None]
    inside = sums[every, windows + widths] - sums[every, windows]
    outside, part = total - inside, widths / PERIODS
    surprise = xlogy(inside, inside / (total * part)) + xlogy(outside, outside / (total * (1 - part)))
    surprise[inside / part < LEAST_LIFT * outside / (1 - part)] = 0
    best = surprise.argmax(axis=0)
    start = windows[best, every]
    return pd.DataFrame({"surprise": surprise[best, every], "start": start, "end": start + widths[best, 0]})
