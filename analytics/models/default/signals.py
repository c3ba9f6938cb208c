"""The default model's inputs that need no labels: named numbers, and vectors of an account's words and contacts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike
from scipy import sparse

from analytics.dataset import Dataset
from analytics.features.style import STYLE
from analytics.features.text.counting import inverse_frequency, term_matrix, users_of
from analytics.features.text.lsa import directions, tf_idf
from analytics.models import State, nest, part
from analytics.models.default.adjacencies import Adjacencies, at_rows, find_adjacencies, follows, row_means
from analytics.models.default.grams import Grams, fit_grams
from analytics.text.terms import Vocabulary
from cypher.schema import RELATION_NAMES

# Some data sets label every verified account as human, and since 2022 verification can be bought.
UNUSED = ("verified", "missing_verified")
# Each list of contacts, and the width of its vector. The words of the bio are treated as one more list.
CONTACTS = {"mentions": 16, "retweets": 16, "friends": 96, "followers": 96, "bio": 16, "own": 16}
MAX_CONTACTS = 50_000
TEXT_WIDTH = 128  # a wider text vector is reduced to this
ROWS_AT_ONCE = 1024
COLUMNS_AT_ONCE = 32


class Rows(NamedTuple):
    table: np.ndarray  # named numbers
    own: np.ndarray  # the vectors of words and contacts, side by side
    smooth: np.ndarray  # the same, averaged over the account and two hops of its neighbours
    contacts: sparse.csr_array  # TF-IDF of each contact
    grams: sparse.csr_array  # TF-IDF of the posts' character n-grams

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows(self.table[rows], self.own[rows], self.smooth[rows], self.contacts[rows], self.grams[rows])

    def with_columns(self, columns: np.ndarray) -> "Rows":
        return self._replace(table=np.hstack([self.table, columns]))


@dataclass(frozen=True)
class Inputs:
    """The default model's inputs for a data set. `table` and `near` take the most memory, so cover `chosen` only."""

    fitted: dict[str, State]  # from `fit_features`, for each vector
    ids: pd.Index
    adjacencies: Adjacencies
    text: np.ndarray
    embedding: np.ndarray  # the user's own
    contacts: dict[str, sparse.csr_array]
    chosen: np.ndarray  # rows, in order
    columns: list[str]
    table: np.ndarray
    near: dict[str, np.ndarray]  # what two hops of neighbours add to each vector
    grams: Grams

    @classmethod
    def of(cls, feature_state: State, data: Dataset, rows: np.ndarray | None = None) -> "Inputs":
        """The inputs for `rows`, or for all rows."""
        fitted, adjacencies, dense = _fitted(feature_state), find_adjacencies(data), _dense(data)
        chosen = np.arange(len(data)) if rows is None else np.unique(rows)
        contacts = _weighted_contacts(fitted, data, adjacencies.ties.get("friends"))
        columns, table = _table(feature_state, data, adjacencies, chosen)
        inputs = cls(
            fitted,
            pd.Index(data.users["id"]),
            adjacencies,
            data.text,
            data.embedding,
            contacts,
            chosen,
            columns,
            table,
            {},
            Grams.of(part("grams", feature_state), data),
        )
        present = {name: each.nnz for name, each in contacts.items()} | {
            name: each.any() for name, each in dense.items()
        }
        inputs.near.update({name: inputs._from_neighbours(name) for name in fitted if present[name]})
        return inputs

    def arrays(self) -> dict[str, Any]:
        """The fields to cache: all that the saved model and the export do not hold."""
        own = {name: getattr(self, name) for name in ("text", "embedding", "contacts", "chosen", "table")}
        own["grams"] = self.grams._asdict()
        return own | {"near": self.near, "columns": np.array(self.columns, str), "adjacencies": vars(self.adjacencies)}

    @classmethod
    def from_arrays(cls, feature_state: State, data: Dataset, arrays: dict[str, Any]) -> "Inputs":
        rebuilt = {"columns": arrays["columns"].tolist(), "adjacencies": Adjacencies(**arrays["adjacencies"])}
        # An older cache has no n-grams and no embedding.
        rebuilt["grams"] = Grams(**arrays["grams"]) if "grams" in arrays else Grams.of({}, data)
        arrays = {"embedding": data.embedding} | arrays | rebuilt
        return cls(_fitted(feature_state), pd.Index(data.users["id"]), **arrays)

    @cached_property
    def vector_spans(self) -> dict[str, slice]:
        """The columns of each vector in `Rows.own` and `Rows.smooth`."""
        return _spans({name: self._own(name, slice(0)) for name in self.fitted})

    @property
    def contact_spans(self) -> dict[str, slice]:
        return _spans(self.contacts)

    def _from_neighbours(self, name: str) -> np.ndarray:
        """The mean over an account's neighbours of their own vector plus the mean vector of their neighbours."""
        span, everyone = self.vector_spans[name], self.adjacencies.everyone
        own = np.empty((len(self.ids), span.stop - span.start), np.float32)
        for start in range(0, len(own), 4 * ROWS_AT_ONCE):
            own[start : start + 4 * ROWS_AT_ONCE] = self._own(name, slice(start, start + 4 * ROWS_AT_ONCE))
        near = own if len(self.chosen) == len(own) else np.empty((len(self.chosen), own.shape[1]), np.float32)
        for start in range(0, own.shape[1], COLUMNS_AT_ONCE):  # so that there is no second copy of the whole
            block = own[:, start : start + COLUMNS_AT_ONCE]
            near[:, start : start + COLUMNS_AT_ONCE] = at_rows(everyone, block + everyone @ block, self.chosen)
        return near

    def _own(self, name: str, rows: np.ndarray | slice) -> np.ndarray:
        fitted, dense = self.fitted[name], {"words": self.text, "embedding": self.embedding}
        vectors = dense[name][rows] if name in dense else self.contacts[name][rows] @ fitted["vectors"]
        return _vector(fitted, vectors) / np.float32(len(self.fitted) ** 0.5)

    def rows(self, rows: np.ndarray) -> Rows:
        """`rows` must be among `chosen`."""
        own = np.hstack([np.zeros((len(rows), 0), np.float32), *(self._own(name, rows) for name in self.fitted)])
        smooth, places = own.copy(), np.searchsorted(self.chosen, rows)
        for name, near in self.near.items():
            smooth[:, self.vector_spans[name]] += near[places]
        listed = [sparse.csr_array((len(rows), 0), dtype=np.float32), *(each[rows] for each in self.contacts.values())]
        contacts = sparse.hstack(listed, format="csr")
        return Rows(self.table[places], own, unit_rows(smooth), contacts, self.grams.rows(rows))


def _dense(data: Dataset) -> dict[str, np.ndarray]:
    return {"words": data.text, "embedding": data.embedding}


def _fitted(feature_state: State) -> dict[str, State]:
    return {name: fitted for name in ("words", "embedding", *CONTACTS) if (fitted := part(name, feature_state))}


def fit_features(data: Dataset) -> State:
    """Choose the columns that vary, and fit the vectors. The state is keyed by name and id, so it fits any export."""
    from sklearn.utils.extmath import randomized_svd

    own = data.named_features()
    state = {"columns": np.array([name for name in own if name not in UNUSED and np.ptp(own[name]) > 0], str)}
    for name, vectors in _dense(data).items():
        if vectors.any():
            state |= nest(name, _fit_vector(vectors))
            if vectors.shape[1] > TEXT_WIDTH:
                centred = _vector(part(name, state), vectors)
                state[f"{name}/reduce"] = randomized_svd(centred, min(TEXT_WIDTH, len(vectors)), random_state=0)[2].T
    for name, (counts, keys) in _contacts(data, follows(data)).items():
        used_by = users_of(counts)
        kept = np.argsort(-used_by, kind="stable")[: min(MAX_CONTACTS, (used_by > 1).sum())]
        if len(kept):
            idf = inverse_frequency(counts[:, kept])
            weighted = tf_idf(counts[:, kept], idf)
            vectors = directions(weighted, CONTACTS[name])
            state |= nest(name, {"keys": keys[kept], "idf": idf, "vectors": vectors} | _fit_vector(weighted @ vectors))
    return state | nest("grams", fit_grams(data))


def _weighted_contacts(
    fitted: dict[str, State], data: Dataset, friends: sparse.csr_array | None
) -> dict[str, sparse.csr_array]:
    lists, found = _contacts(data, friends), {}
    for name in (name for name in CONTACTS if name in fitted):
        counts, keys = lists.pop(name, None) or (sparse.csr_array((len(data), 0), dtype=np.float32), [])
        counts.resize((len(data), len(keys) + 1))  # an empty last column, for contacts that this export lacks
        found[name] = tf_idf(counts[:, pd.Index(keys).get_indexer(fitted[name]["keys"])], fitted[name]["idf"])
    return found


def _table(state: State, data: Dataset, adjacencies: Adjacencies, rows: np.ndarray) -> tuple[list[str], np.ndarray]:
    found = data.named_features()
    own = {name: found[name] for name in state["columns"].tolist()}
    averaged = [name for name in own if "missing" not in name and name not in STYLE] if data.relations else []
    degrees = _degree_columns(adjacencies, rows) if data.relations else {}
    columns = [*own, *(f"everyone:{name}" for name in averaged), *degrees]
    table = np.empty((len(rows), len(columns)), np.float32, order="F")
    for at, column in enumerate(own.values()):
        table[:, at] = column[rows]
    for start in range(0, len(averaged), COLUMNS_AT_ONCE):  # several times quicker than a product for each
        block = _side_by_side([own[name] for name in averaged[start : start + COLUMNS_AT_ONCE]], len(data))
        table[:, len(own) + start :][:, : block.shape[1]] = at_rows(adjacencies.everyone, block, rows)
    for at, column in enumerate(degrees.values(), len(own) + len(averaged)):
        table[:, at] = column
    return columns, table


def _side_by_side(columns: list[np.ndarray], height: int) -> np.ndarray:
    return np.array(columns, np.float32).reshape(-1, height).T


def _degree_columns(adjacencies: Adjacencies, rows: np.ndarray) -> dict[str, np.ndarray]:
    """Each row's counts of ties and their log ratios, and the means of those over its neighbours."""
    degrees = {
        f"ties_{kind}": np.log1p(np.diff(ties.indptr), dtype=np.float32) for kind, ties in adjacencies.ties.items()
    }
    for a, b in (("friends", "followers"), ("mutuals", "friends"), ("mutuals", "followers"), ("addressed", "audience")):
        if a in adjacencies.ties:
            degrees[f"{a}_to_{b}"] = degrees[f"ties_{a}"] - degrees[f"ties_{b}"]
    own = _side_by_side(list(degrees.values()), adjacencies.everyone.shape[0])
    means = {
        kind: at_rows(adjacencies.means[kind] if kind in adjacencies.means else row_means(ties), own, rows)
        for kind, ties in adjacencies.ties.items()
    }
    means["two_hops"] = at_rows(adjacencies.everyone, adjacencies.everyone @ own, rows)
    columns = {name: column[rows] for name, column in degrees.items()}
    columns |= {f"{kind}:{name}": means[kind][:, at] for at, name in enumerate(degrees) for kind in means}
    return columns | {name: np.log1p(weights[rows]) for name, weights in adjacencies.strengths.items()}


def _contacts(data: Dataset, friends: sparse.csr_array | None) -> dict[str, tuple[sparse.csr_array, np.ndarray]]:
    """For each list of contacts: a matrix of counts, rows x contacts, and the contacts' ids."""
    found = {}
    own = [name for name in data.relations if name not in RELATION_NAMES]
    for name, kinds in (
        ("mentions", ["mention", "reply", "quote", "retweet"]),
        ("retweets", ["retweet"]),
        ("own", own),
    ):
        targets = data.targets[data.targets["kind"].isin(kinds)]
        found[name] = _tabulate(targets["row"], targets["target"], targets["count"], len(data))
    if "description" in data.users:
        vocabulary = Vocabulary()
        bios = pa.array(data.users["description"].fillna("").tolist(), pa.large_string())
        counts = term_matrix(bios, np.arange(len(data)), len(data), vocabulary.split, vocabulary.__len__)
        terms = vocabulary.terms(str)
        found["bio"] = (counts[:, np.argsort(terms)], np.sort(terms))
    if friends is not None:
        ids = data.ids
        found |= {"friends": (friends.copy(), ids), "followers": (friends.T.tocsr(), ids)}
    return found


def _tabulate(rows: ArrayLike, keys: pd.Series, counts: ArrayLike, height: int) -> tuple[sparse.csr_array, np.ndarray]:
    columns, names = pd.factorize(keys, sort=True)
    places = (np.asarray(rows, np.int32), columns.astype(np.int32))
    matrix = sparse.csr_array((np.asarray(counts, np.float32), places), (height, len(names)))
    return matrix, np.array(names.tolist(), str)


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def _fit_vector(vectors: np.ndarray) -> State:
    units = unit_rows(vectors[vectors.any(axis=1)])
    return {"mean": units.mean(axis=0), "spread": np.sqrt(units.var(axis=0).sum()) + np.float32(1e-3)}


def _vector(fitted: State, vectors: np.ndarray) -> np.ndarray:
    """Centre the vectors, and scale all columns by one factor to keep their relative sizes. Zeros stay zeros."""
    centred = (unit_rows(vectors) - fitted["mean"]) / fitted["spread"] * vectors.any(axis=1, keepdims=True)
    return centred @ fitted["reduce"] if "reduce" in fitted else centred


def _spans(blocks: dict[str, np.ndarray]) -> dict[str, slice]:
    ends = np.cumsum([block.shape[1] for block in blocks.values()]).tolist()
    return {name: slice(end - block.shape[1], end) for (name, block), end in zip(blocks.items(), ends, strict=True)}
