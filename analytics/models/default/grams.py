"""TF-IDF of the character n-grams in each account's posts. It keeps the rare words that the text vectors lose.

That matters where accounts have few posts. Large collections do without it, since it means reading their posts again.
"""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from scipy import sparse

from analytics.dataset import Dataset
from analytics.features.text.counting import count_terms, inverse_frequency, users_of
from analytics.features.text.lsa import MAX_TERMS, grams_of_terms, tf_idf
from analytics.models import State
from analytics.text.terms import Vocabulary

LENGTHS = (3, 4, 5)
MAX_POSTS = 50_000


class Grams(NamedTuple):
    """The two factors are kept apart, since their product for all accounts would be many times as large."""

    terms: sparse.csr_array  # accounts x terms
    grams: sparse.csr_array  # terms x the model's n-grams
    idf: np.ndarray

    @classmethod
    def of(cls, state: State, data: Dataset) -> Self:
        idf = state.get("idf", np.zeros(0, np.float32))
        if not (state and data.text.any() and (data.folder / "posts.parquet").exists()):
            return cls(_empty(len(data), 0), _empty(0, len(idf)), idf)
        terms, grams, names = _counted(data)
        # The last column is empty, for the n-grams that this collection lacks.
        grams = sparse.hstack([grams, _empty(grams.shape[0], 1)], format="csr")[:, names.get_indexer(state["keys"])]
        return cls(terms, grams, idf)

    def rows(self, rows: np.ndarray) -> sparse.csr_array:
        return tf_idf(self.terms[rows] @ self.grams, self.idf)


def fit_grams(data: Dataset) -> State:
    """The n-grams that most accounts use. Empty if there are no posts or no text vectors, or too many posts."""
    posts = data.folder / "posts.parquet"
    if not (data.text.any() and posts.exists() and 0 < pq.read_metadata(posts).num_rows <= MAX_POSTS):
        return {}
    terms, grams, names = _counted(data)
    counts = terms @ grams
    used_by = users_of(counts)
    kept = np.argsort(-used_by, kind="stable")[: min(MAX_TERMS, (used_by > 1).sum())]
    return {"keys": np.array(names[kept].tolist(), str), "idf": inverse_frequency(counts)[kept]} if len(kept) else {}


def _counted(data: Dataset) -> tuple[sparse.csr_array, sparse.csr_array, pd.Index]:
    if "grams" not in data.cache:
        vocabulary = Vocabulary()
        terms = count_terms(data.folder / "posts.parquet", len(data), vocabulary.split, vocabulary.__len__)
        grams, names = grams_of_terms(vocabulary.terms().tolist(), LENGTHS)
        data.cache["grams"] = terms, grams, pd.Index(names)
    return data.cache["grams"]


def _empty(height: int, width: int) -> sparse.csr_array:
    return sparse.csr_array((height, width), dtype=np.float32)
