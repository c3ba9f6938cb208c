"""Latent semantic analysis: TF-IDF of all an account's posts, then a truncated SVD."""

from collections import Counter
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from analytics.features.text.counting import count_terms, inverse_frequency, users_of
from analytics.text.terms import Vocabulary, terms_of
from cypher.output.progress import step

WIDTH = 64
MAX_TERMS = 50_000
MAX_ENTRIES = 10_000_000  # in the matrix that is decomposed: 200 for each term
ROWS_PER_BATCH = 1024


def directions(matrix: sparse.csr_array, width: int) -> np.ndarray:
    """The leading right singular vectors, as columns. Zeros stand in for those that a small matrix lacks.

    A large matrix is first cut down to a random sample of its rows.
    """
    from sklearn.utils.extmath import randomized_svd  # slow to import, and a fitted encoder does without it

    if matrix.nnz > MAX_ENTRIES:
        matrix = matrix[np.random.default_rng(0).random(matrix.shape[0]) < MAX_ENTRIES / matrix.nnz]
    found = np.zeros((matrix.shape[1], width), np.float32)
    if matrix.nnz:
        _, strengths, vectors = randomized_svd(matrix, min(width, *matrix.shape), n_iter=5, random_state=0)
        vectors = vectors[strengths > 1e-4 * strengths[0]]
        found[:, : len(vectors)] = vectors.T
    return found


def tf_idf(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    """TF-IDF with logarithmic term frequency and rows of length 1. It may overwrite `counts`."""
    weighted = counts.astype(np.float32, copy=False)
    np.log(weighted.data, out=weighted.data)
    weighted.data += 1
    weighted.data *= idf[weighted.indices]
    # Each row is summed in order and in float64, as scikit-learn's `normalize` does: saved trees depend on the digits.
    for start in range(0, weighted.shape[0], ROWS_PER_BATCH):
        ends = weighted.indptr[start : start + ROWS_PER_BATCH + 1]
        values, rows = weighted.data[ends[0] : ends[-1]], np.repeat(np.arange(len(ends) - 1), np.diff(ends))
        values /= np.sqrt(np.bincount(rows, values * values))[rows]
    return weighted


class Lsa:
    terms: list[str]
    idf: np.ndarray
    vectors: np.ndarray  # one row for each term

    def fit(self, posts: Path, rows: int) -> np.ndarray:
        vocabulary = Vocabulary()
        counts = count_terms(posts, rows, vocabulary.split, vocabulary.__len__)
        used_by = users_of(counts)
        # A term that one account used says nothing about similarity, so it is kept only if no term is shared.
        shared = np.flatnonzero(used_by >= min(2, used_by.max(initial=0)))
        kept = shared[np.argsort(-used_by[shared], kind="stable")[:MAX_TERMS]]
        self.terms = vocabulary.terms()[kept].tolist()
        counts = counts[:, kept]
        self.idf = inverse_frequency(counts)
        weighted = tf_idf(counts, self.idf)
        with step("Finding topics"):
            self.vectors = directions(weighted, WIDTH)
        return weighted @ self.vectors

    def _split(self, chunks: list[str]) -> list[list[int]]:
        return [[self._numbers[term] for term in terms_of(chunk) if term in self._numbers] for chunk in chunks]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self.terms)}

    def weigh_one(self, texts: list[str]) -> sparse.csr_array:
        """The TF-IDF of one account's posts, as one row."""
        chunks = Counter(" ".join(texts).split())
        split = zip(self._split(list(chunks)), chunks.values(), strict=True)
        used = [number for terms, count in split for number in list(terms) * count]
        return tf_idf(sparse.csr_array(np.bincount(used, minlength=len(self.terms))[None]), self.idf)

    def encode(self, posts: Path, rows: int) -> np.ndarray:
        return tf_idf(count_terms(posts, rows, self._split, self.terms.__len__), self.idf) @ self.vectors

    def save(self, path: Path) -> None:
        vectors = pa.FixedSizeListArray.from_arrays(self.vectors.ravel(), WIDTH)
        pq.write_table(pa.table({"term": pa.array(self.terms, pa.string()), "idf": self.idf, "vector": vectors}), path)

    def load(self, path: Path) -> None:
        table = pq.read_table(path)
        self.terms, self.idf = table["term"].to_pylist(), table["idf"].to_numpy()
        vectors = table["vector"].combine_chunks()
        self.vectors = vectors.flatten().to_numpy().reshape(-1, vectors.type.list_size)
