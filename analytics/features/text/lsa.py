"""Latent semantic analysis: TF-IDF of all an account's posts, spread over character n-grams, then a truncated SVD.

N-grams let the forms of one word share their meaning, in any language. An account's n-grams are the sum of its terms'
n-grams, so the result is still one vector for each term, and the posts are only ever cut into terms.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from analytics.features.text.counting import count_terms, inverse_frequency, term_matrix, users_of
from analytics.text.terms import Vocabulary, terms_of
from cypher.output.progress import step

WIDTH = 64
MAX_TERMS = 50_000
MAX_ENTRIES = 10_000_000  # in the matrix that is decomposed: 200 for each term
ROWS_PER_BATCH = 1024
GRAM_LENGTH = 4  # about as good for stance as all lengths from 3 to 5
SVD_ROUNDS, SVD_SPARE_DIRECTIONS = 5, 10


def _sample(matrix: sparse.csr_array) -> sparse.csr_array:
    """A large matrix is cut down to a random sample of its rows."""
    if matrix.nnz <= MAX_ENTRIES:
        return matrix
    return matrix[np.random.default_rng(0).random(matrix.shape[0]) < MAX_ENTRIES / matrix.nnz]


def directions(matrix: sparse.csr_array, width: int) -> np.ndarray:
    """The leading right singular vectors, as columns. Zeros stand in for those that a small matrix lacks."""
    from sklearn.utils.extmath import randomized_svd  # slow to import, and a fitted encoder does without it

    matrix = _sample(matrix)
    found = np.zeros((matrix.shape[1], width), np.float32)
    if matrix.nnz:
        _, strengths, vectors = randomized_svd(matrix, min(width, *matrix.shape), n_iter=SVD_ROUNDS, random_state=0)
        vectors = vectors[strengths > 1e-4 * strengths[0]]
        found[:, : len(vectors)] = vectors.T
    return found


def term_vectors(matrix: sparse.csr_array, grams: sparse.csr_array, width: int) -> np.ndarray:
    """`grams @ directions(matrix @ grams, width)`, by subspace iteration, which never forms that large product."""
    from scipy.linalg import lu, qr

    matrix, found = _sample(matrix), np.zeros((grams.shape[0], width), np.float32)
    if not matrix.nnz or not grams.nnz:
        return found
    shape = (matrix.shape[0], min(width + SVD_SPARE_DIRECTIONS, matrix.shape[0]))
    left = np.random.default_rng(0).standard_normal(shape, np.float32)
    for _ in range(SVD_ROUNDS):
        left = matrix @ (grams @ (grams.T @ (matrix.T @ lu(left, permute_l=True)[0])))
    right = grams.T @ (matrix.T @ qr(left, mode="economic")[0])
    squares, rotation = np.linalg.eigh(right.T.astype(np.float64) @ right)
    kept = np.flatnonzero(squares > 1e-8 * squares[-1])[::-1][:width]
    found[:, : len(kept)] = grams @ (right @ (rotation[:, kept] / np.sqrt(squares[kept])).astype(np.float32))
    return found


def grams_of_terms(terms: list[str], lengths: tuple[int, ...]) -> tuple[sparse.csr_array, np.ndarray]:
    """Terms x n-grams, and the n-grams. Spaces mark a term's ends, and a short term is its own n-gram."""

    def cut(term: str) -> Iterable[str]:
        padded = f" {term} "
        return dict.fromkeys(padded[at : at + n] for n in lengths for at in range(max(1, len(padded) - n + 1)))

    vocabulary, numbers = Vocabulary(cut), np.arange(len(terms))
    grams = term_matrix(pa.array(terms, pa.string()), numbers, len(terms), vocabulary.split, vocabulary.__len__)
    return grams, vocabulary.terms()


def weighted_grams(terms: list[str], used_by: np.ndarray, accounts: int) -> sparse.csr_array:
    """Terms x n-grams, weighted by IDF. Each row has length 1, so that a long term counts no more than a short one.

    An n-gram's number of users is estimated as if accounts used the terms independently.
    """
    grams, _ = grams_of_terms(terms, (GRAM_LENGTH,))
    users = -accounts * np.expm1(grams.T @ np.log1p(-used_by / (accounts + 1)))
    # An n-gram that was used once says nothing about similarity, so it is kept only if no n-gram is shared.
    uses = grams.T @ used_by
    idf = (np.log((1 + accounts) / (1 + users)) + 1) * (uses >= min(2, uses.max(initial=0)))
    grams = grams.multiply(idf)
    lengths = np.sqrt(grams.power(2).sum(axis=1))
    return grams.multiply(1 / np.maximum(lengths, 1e-6)[:, None]).astype(np.float32).tocsr()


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
        kept = np.argsort(-used_by, kind="stable")[:MAX_TERMS]
        self.terms = vocabulary.terms()[kept].tolist()
        counts = counts[:, kept]
        self.idf = inverse_frequency(counts)
        weighted = tf_idf(counts, self.idf)
        with step("Reducing the words to vectors"):
            grams = weighted_grams(self.terms, used_by[kept], int(np.count_nonzero(np.diff(weighted.indptr))))
            self.vectors = term_vectors(weighted, grams, WIDTH)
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
