"""Finds the centres of topics in a sample of the texts, and gives each text the centre that it is near, if any."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analytics.topics.corpus import Corpus

MAX_SAMPLE, MAX_TERMS, MAX_CENTRES = 100_000, 10_000, 300
TERMS_PER_CENTRE = 25
MIN_VOICES = 3
MIN_COSINE = 0.3  # between a text and its centre
MERGE_COSINE = 0.45  # between two centres of one topic
ROUNDS = 3
TEXTS_PER_BATCH = 100_000


@dataclass(frozen=True)
class Centres:
    terms: np.ndarray  # the columns of the corpus that count
    weights: np.ndarray  # of those terms
    vectors: sparse.csr_array  # a row of length 1 for each centre


def find_centres(corpus: Corpus) -> Centres:
    voices = np.sqrt(corpus.carriers)
    priority = np.random.default_rng(0).random(len(voices)) / np.maximum(voices, 1e-9)
    sample = np.sort(np.argsort(priority)[: min(MAX_SAMPLE, np.count_nonzero(voices))])
    used, voices = corpus.used[sample].astype(np.float32), voices[sample].astype(np.float32)
    counts = voices @ used
    terms = np.sort(np.argsort(-counts, kind="stable")[: min(MAX_TERMS, np.count_nonzero(counts >= MIN_VOICES))])
    used = used[:, terms]
    weights = np.log(1 + voices.sum() / counts[terms]).astype(np.float32)
    texts = unit(used * weights)
    by_term, free, seeds = texts.T.tocsr(), np.ones(len(sample), bool), []
    for term in np.argsort(-counts[terms], kind="stable")[: 2 * MAX_CENTRES]:
        core = by_term.indices[by_term.indptr[term] : by_term.indptr[term + 1]]
        if voices[core := core[free[core]]].sum() >= MIN_VOICES:
            seeds.append(strongest(sparse.csr_array((voices[core] @ texts[core])[None])))
            free &= (seeds[-1] @ by_term).toarray()[0] < MIN_COSINE
    vectors = sparse.vstack([texts[:0], *seeds[:MAX_CENTRES]], format="csr")
    return Centres(terms, weights, vectors)


def assign(corpus: Corpus, centres: Centres) -> tuple[np.ndarray, np.ndarray]:
    """Each text's centre or -1, and its cosine with that centre."""
    count = corpus.used.shape[0]
    found, cosines = np.full(count, -1), np.zeros(count, np.float32)
    for start in range(0, count if centres.vectors.shape[0] else 0, TEXTS_PER_BATCH):
        some = slice(start, start + TEXTS_PER_BATCH)
        near = (unit(corpus.used[some][:, centres.terms] * centres.weights) @ centres.vectors.T).toarray()
        cosines[some] = near.max(axis=1)
        found[some] = np.where(cosines[some] >= MIN_COSINE, near.argmax(axis=1), -1)
    return found, cosines


def unit(rows: sparse.sparray) -> sparse.csr_array:
    rows = rows.tocsr()
    lengths = np.sqrt(rows.power(2).sum(axis=1))
    return sparse.csr_array(
        (rows.data / np.repeat(np.maximum(lengths, 1e-9), np.diff(rows.indptr)), rows.indices, rows.indptr), rows.shape
    )


def strongest(rows: sparse.csr_array, count: int = TERMS_PER_CENTRE) -> sparse.csr_array:
    """The rows with only their largest values, at length 1."""
    row = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    order = np.lexsort((rows.indices, -rows.data, row))
    kept = order[np.arange(len(row)) - rows.indptr[row] < count]
    return unit(sparse.csr_array((rows.data[kept], (row[kept], rows.indices[kept])), rows.shape))
