"""Finds the terms that many accounts took up at once.

Time is measured in posts: they are cut, oldest first, into PERIODS of equal size. So nights and gaps in the
collection do not look like bursts.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import xlogy

PERIODS = 96
WIDTHS = (1, 2, 4, 8, 16)  # of a burst, in periods
MIN_LIFT = 10  # a term's rate in the burst, over its rate at other times
MIN_SURPRISE = 20  # a log-likelihood ratio. Chance gives it less than once in a hundred million tries
MIN_PEAK_ACCOUNTS = 3  # in a burst's busiest period
_TERMS_PER_BATCH = 20_000

Uses = Callable[[int, int], tuple[np.ndarray, np.ndarray]]  # the posts and terms (numbers) in a range of posts


@dataclass(frozen=True)
class Burst:
    term: int
    rows: np.ndarray  # its posts, in order
    surprise: float
    before: np.ndarray  # the earlier posts with the term


def bursts(uses: Uses, accounts: np.ndarray, written: np.ndarray, limit: int) -> list[Burst]:
    """The strongest bursts first. `accounts` has each post's author, and `written` the rows that are not retweets."""
    if len(written) < PERIODS:
        return []
    edges = np.append(written[np.arange(PERIODS) * len(written) // PERIODS], len(accounts))
    periods = list(pairwise(edges))
    terms = pd.Index(np.unique(np.concatenate([_repeated(uses(*period)[1]) for period in periods])))
    counts, stride = np.zeros((len(terms), PERIODS), np.int32), accounts.max() + 1
    for at, period in enumerate(periods):
        rows, numbers = _among(terms, *uses(*period))
        counts[:, at] = np.bincount(sorted_unique(numbers * stride + accounts[rows]) // stride, minlength=len(terms))
    wanted = np.flatnonzero(counts.max(axis=1) >= MIN_PEAK_ACCOUNTS)
    parts = np.array_split(wanted, 1 + len(wanted) // _TERMS_PER_BATCH)
    found = pd.concat([_best_windows(counts[part]).set_index(terms[part]) for part in parts])
    found = found[found["surprise"] >= MIN_SURPRISE].sort_values("surprise", ascending=False, kind="stable")[:limit]
    keys = []
    for period in periods:
        rows, numbers = _among(found.index, *uses(*period))
        keys.append(numbers * len(accounts) + rows)
    numbers, rows = np.divmod(sorted_unique(np.concatenate(keys)), len(accounts))
    starts = np.searchsorted(numbers, np.arange(len(found) + 1))
    result = []
    for at, (term, surprise, start, end) in enumerate(found.itertuples()):
        all_rows = rows[starts[at] : starts[at + 1]]
        some = all_rows[_exact_span(np.searchsorted(written, all_rows) * PERIODS / len(written), start, end)]
        result.append(Burst(term, some, surprise, before=all_rows[all_rows < some[0]]))
    return result


def _exact_span(times: np.ndarray, start: int, end: int) -> slice:
    """The uses around this window of periods that the burst's rate explains better than the baseline rate does.

    Without it, a stray use just before the burst would be named as its first.
    """
    inside = np.flatnonzero((times >= start - 1) & (times < end + 1))
    rate = len(inside) / (end - start)
    baseline = min((len(times) - len(inside) + 1) / (PERIODS - end + start), rate / MIN_LIFT)
    gain = np.arange(len(times)) * np.log(rate / baseline) - times * (rate - baseline)  # a log-likelihood ratio, summed
    middle = inside[len(inside) // 2]
    return slice(gain[: middle + 1].argmin(), middle + gain[middle:].argmax() + 1)


def sorted_unique(values: np.ndarray) -> np.ndarray:
    """Sorting is several times quicker than `np.unique`, which hashes."""
    values = np.sort(values)
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def _repeated(terms: np.ndarray) -> np.ndarray:
    terms, gap = np.sort(terms), MIN_PEAK_ACCOUNTS - 1
    return sorted_unique(terms[gap:][terms[gap:] == terms[:-gap]])


def _among(wanted: pd.Index, rows: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    numbers = wanted.get_indexer(terms)
    return rows[numbers >= 0], numbers[numbers >= 0]


def _best_windows(counts: np.ndarray) -> pd.DataFrame:
    """For each term's counts by period, the window that differs most from an even spread."""
    sums = np.pad(counts.cumsum(axis=1), ((0, 0), (1, 0)))
    total = sums[:, -1]
    windows = np.stack([(sums[:, width:] - sums[:, :-width]).argmax(axis=1) for width in WIDTHS])
    all_rows, widths = np.arange(len(counts)), np.array(WIDTHS)[:, None]
    inside = sums[all_rows, windows + widths] - sums[all_rows, windows]
    outside, part = total - inside, widths / PERIODS
    surprise = xlogy(inside, inside / (total * part)) + xlogy(outside, outside / (total * (1 - part)))
    surprise[inside / part < MIN_LIFT * outside / (1 - part)] = 0
    best = surprise.argmax(axis=0)
    start = windows[best, all_rows]
    return pd.DataFrame({"surprise": surprise[best, all_rows], "start": start, "end": start + widths[best, 0]})
