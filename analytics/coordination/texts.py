"""Groups posts whose words are the same or nearly so, without comparing all pairs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analytics.features.text.counting import Vocabulary, terms_of
from analytics.snapshot.memory import release_memory
from cypher.output.progress import Advance, no_progress

FEWEST_TERMS = 4  # "thank you" and "good morning" are everyone's
LEAST_OVERLAP = 0.7  # shared terms over all terms of the two (Jaccard)
BANDS, HASHES_A_BAND = 8, 3  # finds 96% of the pairs at that overlap, and 99.7% at 0.8
POSTS_AT_ONCE = 200_000


@dataclass(frozen=True)
class Words:
    """The words of some texts, in order. Those of text `i` are `numbers[starts[i] : starts[i + 1]]`."""

    numbers: np.ndarray
    starts: np.ndarray


def same_texts(batches: Iterable[pa.Array], advance: Advance = no_progress) -> np.ndarray:
    """For each text, oldest first, the position of the first in its group; -1 if it is too short to tell.

    Links and handles don't count, since copies often differ in just those. Candidates come from MinHash bands, where
    each text is compared only with the one before it in its bucket, and a group is a chain of such matches.
    It advances by 0.4.
    """
    return same_words(word_runs(batches, Vocabulary(words_of)), advance)


def same_words(runs: Iterable[Words], advance: Advance = no_progress) -> np.ndarray:
    """`same_texts`, for texts that are cut into words."""
    is_long_enough, parts = _term_sets(runs)
    long_enough, first = np.flatnonzero(is_long_enough), np.full(len(is_long_enough), -1)
    release_memory()
    if not len(long_enough):
        return first
    terms = sparse.vstack(parts, format="csr")
    parts.clear()
    release_memory()
    sizes = np.diff(terms.indptr)
    hashes = np.random.default_rng(0).integers(2**32, size=(BANDS * HASHES_A_BAND, terms.shape[1]), dtype=np.uint32)
    signatures = np.empty((len(sizes), len(hashes)), np.uint32)
    for start in range(0, len(sizes), POSTS_AT_ONCE):
        some = terms[start : start + POSTS_AT_ONCE]
        for at, each in enumerate(hashes):
            signatures[start : start + POSTS_AT_ONCE, at] = np.minimum.reduceat(each[some.indices], some.indptr[:-1])
        advance(0.2 * some.shape[0] / len(sizes))
    candidates = []
    for band in np.split(signatures, BANDS, axis=1):
        release_memory()
        buckets = band.astype(np.uint64) @ np.array([1, 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)
        order = np.argsort(buckets, kind="stable")
        same = buckets[order[1:]] == buckets[order[:-1]]
        a, b = order[:-1][same], order[1:][same]
        for some in _parts(len(a)):
            likely = some[(signatures[a[some]] == signatures[b[some]]).mean(axis=1) >= 0.4]
            candidates.append(a[likely] * len(sizes) + b[likely])
        advance(0.2 / BANDS)
    del signatures, band, buckets, order
    release_memory()
    a, b = np.divmod(np.unique(np.concatenate(candidates)), len(sizes))
    shared = np.concatenate([terms[a[some]].multiply(terms[b[some]]).sum(axis=1) for some in _parts(len(a))])
    close = shared >= LEAST_OVERLAP * (sizes[a] + sizes[b] - shared)
    matches = sparse.coo_array((np.ones(close.sum()), (a[close], b[close])), (len(sizes),) * 2)
    _, starts, group = np.unique(
        connected_components(matches, directed=False)[1], return_index=True, return_inverse=True
    )
    first[long_enough] = long_enough[starts[group]]
    return first


def _parts(count: int) -> list[np.ndarray]:
    return np.array_split(np.arange(count), 1 + count // POSTS_AT_ONCE)


def words_of(chunk: str) -> list[str]:
    return [] if chunk.startswith("http") else [term for term in terms_of(chunk) if term[0] != "@" and "." not in term]


def word_runs(batches: Iterable[pa.Array], vocabulary: Vocabulary) -> Iterator[Words]:
    """The words of each batch of texts. The vocabulary sees each distinct chunk of a batch once."""
    for batch in batches:
        lists = pc.utf8_split_whitespace(batch.fill_null(""))
        chunks = pc.ascii_trim(lists.flatten(), '.,:;!?"()').dictionary_encode()  # so that fewer are distinct
        words = pa.array(vocabulary.split(chunks.dictionary.to_pylist()), pa.list_(pa.int32())).take(chunks.indices)
        yield Words(words.flatten().to_numpy().copy(), words.offsets.to_numpy()[lists.offsets.to_numpy()])


def _term_sets(runs: Iterable[Words]) -> tuple[np.ndarray, list[sparse.csr_array]]:
    """Whether each text is long enough, and which terms each of those has, in parts."""
    parts, kept = [], [np.zeros(0, bool)]
    for run in runs:
        shape = (len(run.starts) - 1, run.numbers.max(initial=0) + 1)
        found = sparse.csr_array((np.ones(len(run.numbers), bool), run.numbers, run.starts), shape, copy=True)
        found.sum_duplicates()
        kept.append(np.diff(found.indptr) >= FEWEST_TERMS)
        parts.append(found[np.flatnonzero(kept[-1])])
    width = max((part.shape[1] for part in parts), default=0)
    for part in parts:
        part.resize((part.shape[0], width))
    return np.concatenate(kept), parts
