"""Measures how much a term, or a group of texts, is about one thing.

Each measure compares pairs of different texts, so that a small group does not look alike by chance.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

TIME_BINS = 32  # each with the same number of texts
MAX_COHESION = 0.15  # beyond it a term is part of a copied text, and says no more
PRIOR_TEXTS = 5  # a term in this many texts gets half its weight
# A term names a subject of its own if this share of the uses of its neighbouring terms are beside it.
MIN_OWNERSHIP = 0.22
MIN_DECISIVE_BURST, MIN_DECISIVE_TEXTS = 5, 10  # for a term that is evidence enough by itself
MIN_PEAK_SHARE = 0.2  # of the busiest bin of its burst
MAX_HASHTAG_SHARE = 0.05  # a commoner hashtag names the whole collection
NAME_TERMS = 2  # texts that share only a name, such as "David Cameron", have no focus
MIN_FOCUS_SHARE = 0.1  # of a group's texts, that a term must be in to count for its focus
BASE_IMPORTANCE, MAX_FOCUS = 0.25, 2.5
OTHER_TEXTS = 200  # added to every collection, so that a small one about one thing still has a topic
TYPICAL_SQUARED_LENGTH = 25  # of a short text's TF-IDF vector


@dataclass(frozen=True)
class TermWeights:
    weights: np.ndarray  # 1 on average
    is_subject: np.ndarray  # such as "Sochi": the texts with it are one topic
    # By bin of time, the terms that are evidence enough alone: hashtags, lasting subjects, and bursts at their peak.
    is_decisive: np.ndarray


def weigh_terms(used: sparse.csr_array, bins: np.ndarray, is_hashtag: np.ndarray) -> TermWeights:
    """A term weighs more if the texts that have it are otherwise alike, and if they come at the same time."""
    by_term = used.T.tocsr()
    counts = by_term.sum(axis=1)
    cohesion, bursts = _cohesion(used, by_term, counts), burstiness(by_term, bins)
    is_subject = _ownership(used, by_term, counts) * counts / (counts + 2 * PRIOR_TEXTS) >= MIN_OWNERSHIP
    weights = np.sqrt(cohesion.clip(1e-4, MAX_COHESION)) * (1 + np.log(bursts)) * counts / (counts + PRIOR_TEXTS)
    weights = np.maximum(weights, is_subject * np.sqrt(MAX_COHESION))
    is_sharp = (bursts >= MIN_DECISIVE_BURST) & (counts >= MIN_DECISIVE_TEXTS)
    by_bin = timelines(by_term, bins).T
    is_peak = by_bin >= MIN_PEAK_SHARE * by_bin.max(axis=0)
    is_label = is_hashtag & (counts >= MIN_DECISIVE_TEXTS) & (chances(used) <= MAX_HASHTAG_SHARE)
    mean = weights @ counts / max(counts.sum(), 1)
    return TermWeights(
        (weights / mean).astype(np.float32), is_subject, is_label | np.where(is_sharp, is_peak, is_subject)
    )


def _cohesion(used: sparse.csr_array, by_term: sparse.csr_array, counts: np.ndarray) -> np.ndarray:
    """For each term, the mean cosine between two texts that have it, without the term itself."""
    texts = unit(used * np.log(1 + (used.shape[0] + OTHER_TEXTS) / counts), TYPICAL_SQUARED_LENGTH)
    sums, squares = by_term @ texts, texts.power(2)
    with_themselves = by_term @ squares.sum(axis=1) - squares.sum(axis=0)
    return (sums.power(2).sum(axis=1) - sums.diagonal() ** 2 - with_themselves) / (counts * (counts - 1))


def _ownership(used: sparse.csr_array, by_term: sparse.csr_array, counts: np.ndarray) -> np.ndarray:
    """For each term, how well the other terms of its texts predict it: 0 is chance, and 1 is certainty."""
    pairs = (by_term @ used).tocoo()
    both = pairs.data * (pairs.row != pairs.col)
    hits = np.bincount(pairs.row, both * (both - 1) / (counts[pairs.col] - 1), len(counts))
    chance = counts / (used.shape[0] + OTHER_TEXTS)
    return (hits / np.maximum(np.bincount(pairs.row, both, len(counts)), 1) - chance) / (1 - chance)


def time_bins(times: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.sort(times), times) * TIME_BINS // max(len(times), 1)


def timelines(groups: sparse.csr_array, bins: np.ndarray) -> np.ndarray:
    return (groups @ indicator(bins, TIME_BINS).T).toarray()


def burstiness(groups: sparse.csr_array, bins: np.ndarray) -> np.ndarray:
    """For each group of texts, how many times as often as by chance two of them share a bin of time, or 1."""
    counts = timelines(groups, bins)
    sizes, chance = counts.sum(axis=1), np.bincount(bins, minlength=TIME_BINS).clip(min=1) / max(len(bins), 1)
    return np.maximum((counts * (counts - 1) / chance).sum(axis=1) / np.maximum(sizes * (sizes - 1), 1), 1)


def focus(groups: sparse.csr_array, used: sparse.csr_array, left_out: int = NAME_TERMS) -> np.ndarray:
    """For each group of texts, how much they have in common: the information in all but their main terms, in nats."""
    counts = (groups @ used).tocoo()
    shares = (counts.data - 1) / np.maximum(groups.sum(axis=1) - 1, 1)[counts.row]
    chance = chances(used)[counts.col]
    at = np.flatnonzero((shares >= MIN_FOCUS_SHARE) & (shares > chance))
    information = shares[at] * np.log(shares[at] / chance[at]) - shares[at] + chance[at]
    by_group = sparse.csr_array((information, (counts.row[at], counts.col[at])), counts.shape)
    return by_group.sum(axis=1) - largest(by_group, left_out).sum(axis=1)


def chances(used: sparse.csr_array) -> np.ndarray:
    """The share of the texts that have each term."""
    return np.bincount(used.indices, minlength=used.shape[1]) / (used.shape[0] + OTHER_TEXTS)


def importance(focus: np.ndarray) -> np.ndarray:
    """What a group's size is multiplied by. Beyond a point, more focus only shows that its texts are copies."""
    return BASE_IMPORTANCE + np.minimum(focus, MAX_FOCUS)


def indicator(labels: np.ndarray, count: int) -> sparse.csr_array:
    """A matrix with a row for each of `count` labels, which has 1 where an item has that label."""
    at = np.flatnonzero(labels >= 0)
    return sparse.csr_array((np.ones(len(at), np.float32), (labels[at], at)), (count, len(labels)))


def unit(rows: sparse.sparray, padding: float = 0) -> sparse.csr_array:
    """The rows at length 1. `padding` is added to each squared length, so that a text of few terms stays shorter."""
    rows = rows.tocsr()
    lengths = np.repeat(np.sqrt(rows.power(2).sum(axis=1) + padding), np.diff(rows.indptr))
    return sparse.csr_array(
        ((rows.data / lengths.clip(min=1e-9)).astype(np.float32), rows.indices, rows.indptr), rows.shape
    )


def largest(rows: sparse.csr_array, count: int) -> sparse.csr_array:
    """The rows with only their `count` largest values."""
    row = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    kept = np.lexsort((rows.indices, -rows.data, row))[np.arange(len(row)) - rows.indptr[row] < count]
    return sparse.csr_array((rows.data[kept], (row[kept], rows.indices[kept])), rows.shape)
