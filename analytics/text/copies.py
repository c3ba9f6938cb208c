"""Groups texts whose words are the same or nearly so, by MinHash and without comparing all pairs."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analytics.snapshot.memory import release_memory
from analytics.text.terms import Tokens, Vocabulary, words_of
from cypher.output.progress import Advance, no_progress

MIN_WORDS = 4  # everyone writes "thank you" and "good morning"
MIN_JACCARD = 0.7  # the words that two texts share, over all their words
BANDS, HASHES_PER_BAND = 8, 3  # finds 96% of the pairs at MIN_JACCARD, and 99.7% at 0.8
MIN_EQUAL_HASHES = 0.4  # the share of two signatures that must agree before their words are compared
ROWS_PER_BATCH = 200_000
_BAND_WEIGHTS = np.array([1, 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)  # mix a band's hashes into one


def same_texts(batches: Iterable[pa.Array], advance: Advance = no_progress) -> np.ndarray:
    """For each text, the position of the first of its near copies; -1 if it is too short to tell.

    Each text is compared only with the one before it in each of its buckets, and a group is a chain of such matches.
    Progress advances by 0.4.
    """
    return same_words(map(Vocabulary(words_of, ignores_links=True).tokenise, batches), advance)


def same_words(batches: Iterable[Tokens], advance: Advance = no_progress) -> np.ndarray:
    """`same_texts`, for texts that are already cut into words."""
    is_long_enough, parts = _word_sets(batches)
    long_enough, first = np.flatnonzero(is_long_enough), np.full(len(is_long_enough), -1)
    release_memory()
    if not len(long_enough):
        return first
    words = sparse.vstack(parts, format="csr")
    parts.clear()
    release_memory()
    sizes = np.diff(words.indptr)
    candidates = _candidates(words, advance)
    release_memory()
    a, b = np.divmod(np.unique(np.concatenate(candidates)), len(sizes))
    shared = np.concatenate([words[a[some]].multiply(words[b[some]]).sum(axis=1) for some in _batches(len(a))])
    close = shared >= MIN_JACCARD * (sizes[a] + sizes[b] - shared)
    matches = sparse.coo_array((np.ones(close.sum()), (a[close], b[close])), (len(sizes),) * 2)
    components = connected_components(matches, directed=False)[1]
    _, starts, group = np.unique(components, return_index=True, return_inverse=True)
    first[long_enough] = long_enough[starts[group]]
    return first


def _candidates(words: sparse.csr_array, advance: Advance) -> list[np.ndarray]:
    """The pairs of rows whose signatures are alike, each as `first * rows + second`, in parts."""
    rows, width = words.shape
    hashes = np.random.default_rng(0).integers(2**32, size=(BANDS * HASHES_PER_BAND, width), dtype=np.uint32)
    signatures = np.empty((rows, len(hashes)), np.uint32)
    for start in range(0, rows, ROWS_PER_BATCH):
        some = words[start : start + ROWS_PER_BATCH]
        used, starts = some.indices.astype(np.intp), some.indptr[:-1].astype(np.intp)  # or each use converts them
        for at, each in enumerate(hashes):
            signatures[start : start + ROWS_PER_BATCH, at] = np.minimum.reduceat(each.take(used), starts)
        advance(0.2 * some.shape[0] / rows)
    candidates = []
    for band in np.split(signatures, BANDS, axis=1):
        release_memory()
        buckets = band.astype(np.uint64) @ _BAND_WEIGHTS
        order = np.argsort(buckets, kind="stable")
        same = buckets[order[1:]] == buckets[order[:-1]]
        a, b = order[:-1][same], order[1:][same]
        for some in _batches(len(a)):
            likely = some[(signatures[a[some]] == signatures[b[some]]).mean(axis=1) >= MIN_EQUAL_HASHES]
            candidates.append(a[likely] * rows + b[likely])
        advance(0.2 / BANDS)
    return candidates


def _batches(count: int) -> list[np.ndarray]:
    return np.array_split(np.arange(count), 1 + count // ROWS_PER_BATCH)


def _word_sets(batches: Iterable[Tokens]) -> tuple[np.ndarray, list[sparse.csr_array]]:
    """Whether each text is long enough, and for each batch the words of the texts that are."""
    parts, kept = [], [np.zeros(0, bool)]
    for found in map(Tokens.presence, batches):
        kept.append(np.diff(found.indptr) >= MIN_WORDS)
        parts.append(found[np.flatnonzero(kept[-1])])
    width = max((part.shape[1] for part in parts), default=0)
    for part in parts:
        part.resize((part.shape[0], width))
    return np.concatenate(kept), parts
