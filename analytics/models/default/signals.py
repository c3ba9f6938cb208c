"""What the default model knows of an account before any label: named numbers, and vectors of its words and contacts."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from analytics.dataset import Dataset
from analytics.features.profile import PROPERTIES
from analytics.features.style import STYLE
from analytics.features.text.counting import Vocabulary, inverse_frequency, term_matrix, users_of
from analytics.features.text.lsa import directions, tf_idf
from analytics.models import State, nest, part
from analytics.models.default.adjacencies import Adjacencies, find_adjacencies, follows, row_means

# Some data sets call every verified account human, and since 2022 the mark can be bought.
UNUSED = ("verified", "missing_verified")
# The lists that get a vector, and its width. The words of the bio are treated as one more list of contacts.
CONTACTS = {"mentions": 16, "retweets": 16, "friends": 96, "followers": 96, "bio": 16}
MOST_CONTACTS = 50_000
TEXT_WIDTH = 128  # a wider text vector is reduced to this
ROWS_AT_ONCE = 4096


class Rows(NamedTuple):
    table: np.ndarray  # named numbers
    own: np.ndarray  # the vectors of words and contacts, side by side
    smooth: np.ndarray  # the same, averaged over the account and two hops of its neighbours
    contacts: sparse.csr_array  # TF-IDF of each contact

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows(self.table[rows], self.own[rows], self.smooth[rows], self.contacts[rows])

    def with_columns(self, columns: np.ndarray) -> "Rows":
        return self._replace(table=np.hstack([self.table, columns]))


class Inputs:
    """The signals of `data` by a `survey`. The vectors are most of their memory, so `rows` makes those when asked."""

    def __init__(self, survey: State, data: Dataset) -> None:
        self.ids, self.adjacencies, self._text = data.ids, find_adjacencies(data), data.x[:, len(PROPERTIES) :]
        self._fitted = {name: fitted for name in ("words", *CONTACTS) if (fitted := part(name, survey))}
        self.contacts = _weighted_contacts(self._fitted, data, self.adjacencies.ties.get("friends"))
        self.columns, self.table = _table(survey, data, self.adjacencies)
        self.vector_spans = _spans({name: self._own(name, slice(0)) for name in self._fitted})  # of `own` and `smooth`
        self.contact_spans = _spans(self.contacts)
        present = {name: contacts.nnz for name, contacts in self.contacts.items()} | {"words": self._text.any()}
        self._onward = {name: self._passed_on(name) for name in self._fitted if present[name]}

    def _passed_on(self, name: str) -> np.ndarray:
        """What a neighbour passes on: its own vector, plus the mean of its neighbours'."""
        span = self.vector_spans[name]
        own = np.empty((len(self.ids), span.stop - span.start), np.float32)
        for start in range(0, len(own), ROWS_AT_ONCE):
            own[start : start + ROWS_AT_ONCE] = self._own(name, slice(start, start + ROWS_AT_ONCE))
        own += self.adjacencies.everyone @ own
        return own

    def _own(self, name: str, rows: np.ndarray | slice) -> np.ndarray:
        fitted = self._fitted[name]
        vectors = self._text[rows] if name == "words" else self.contacts[name][rows] @ fitted["vectors"]
        return _vector(fitted, vectors) / np.float32(len(self._fitted) ** 0.5)

    def rows(self, rows: np.ndarray) -> Rows:
        own = np.hstack([np.zeros((len(rows), 0), np.float32), *(self._own(name, rows) for name in self._fitted)])
        smooth, neighbours = own.copy(), self.adjacencies.everyone[rows]
        for name, onward in self._onward.items():
            smooth[:, self.vector_spans[name]] += neighbours @ onward
        listed = [sparse.csr_array((len(rows), 0), dtype=np.float32), *(each[rows] for each in self.contacts.values())]
        return Rows(self.table[rows], own, unit_rows(smooth), sparse.hstack(listed, format="csr"))


def survey(data: Dataset) -> State:
    """Choose the columns that vary, and fit the vectors. All is keyed by name or id, so it applies to any export."""
    own = data.named_features()
    state = {"columns": np.array([name for name in own if name not in UNUSED and np.ptp(own[name]) > 0], str)}
    text = data.x[:, len(PROPERTIES) :]
    if text.any():
        state |= nest("words", _fit_vector(text))
        if text.shape[1] > TEXT_WIDTH:
            centred = _vector(part("words", state), text)
            state["words/reduce"] = randomized_svd(centred, min(TEXT_WIDTH, len(text)), random_state=0)[2].T
    for name, (counts, keys) in _contacts(data, follows(data)).items():
        used_by = users_of(counts)
        kept = np.argsort(-used_by, kind="stable")[: min(MOST_CONTACTS, (used_by > 1).sum())]
        if len(kept):
            idf = inverse_frequency(counts[:, kept])
            weighted = tf_idf(counts[:, kept], idf)
            vectors = directions(weighted, CONTACTS[name])
            state |= nest(name, {"keys": keys[kept], "idf": idf, "vectors": vectors} | _fit_vector(weighted @ vectors))
    return state


def _weighted_contacts(
    fitted: dict[str, State], data: Dataset, friends: sparse.csr_array | None
) -> dict[str, sparse.csr_array]:
    lists, found = _contacts(data, friends), {}
    for name in (name for name in CONTACTS if name in fitted):
        counts, keys = lists.pop(name, None) or (sparse.csr_array((len(data), 0), dtype=np.float32), [])
        counts.resize((len(data), len(keys) + 1))  # an empty last column, for contacts that this export lacks
        found[name] = tf_idf(counts[:, pd.Index(keys).get_indexer(fitted[name]["keys"])], fitted[name]["idf"])
    return found


def _table(state: State, data: Dataset, adjacencies: Adjacencies) -> tuple[list[str], np.ndarray]:
    found = data.named_features()
    table = {name: found[name] for name in state["columns"].tolist()}
    if data.relations:
        values = {name: column for name, column in table.items() if "missing" not in name and name not in STYLE}
        means = adjacencies.everyone @ _side_by_side(values, len(data))  # several times quicker than a product for each
        table |= {f"everyone:{name}": column for name, column in zip(values, means.T, strict=True)}
        table |= _degree_columns(adjacencies)
    return list(table), _side_by_side(table, len(data))


def _side_by_side(columns: dict[str, np.ndarray], height: int) -> np.ndarray:
    return np.array(list(columns.values()), np.float32).reshape(-1, height).T


def _degree_columns(adjacencies: Adjacencies) -> dict[str, np.ndarray]:
    """How many ties an account has, how they balance, and the same for its neighbours."""
    degrees = {
        f"ties_{kind}": np.log1p(np.diff(ties.indptr), dtype=np.float32) for kind, ties in adjacencies.ties.items()
    }
    for a, b in (("friends", "followers"), ("mutuals", "friends"), ("mutuals", "followers"), ("addressed", "audience")):
        if a in adjacencies.ties:
            degrees[f"{a}_to_{b}"] = degrees[f"ties_{a}"] - degrees[f"ties_{b}"]
    own = _side_by_side(degrees, adjacencies.everyone.shape[0])
    means = {
        kind: (adjacencies.means[kind] if kind in adjacencies.means else row_means(ties)) @ own
        for kind, ties in adjacencies.ties.items()
    }
    means["two_hops"] = adjacencies.everyone @ (adjacencies.everyone @ own)
    columns = degrees | {f"{kind}:{name}": means[kind][:, at] for at, name in enumerate(degrees) for kind in means}
    for name, (sent, received) in adjacencies.strengths.items():
        columns |= {f"{name}_out": np.log1p(sent), f"{name}_in": np.log1p(received)}
    return columns


def _contacts(data: Dataset, friends: sparse.csr_array | None) -> dict[str, tuple[sparse.csr_array, np.ndarray]]:
    """For each list of contacts: how often each row has each, and the contacts' ids."""
    found = {}
    for name, kinds in (("mentions", ("mention", "reply", "quote", "retweet")), ("retweets", ("retweet",))):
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
    return sparse.csr_array((np.asarray(counts, np.float32), places), (height, len(names))), np.array(
        names.tolist(), str
    )


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def _fit_vector(vectors: np.ndarray) -> State:
    units = unit_rows(vectors[vectors.any(axis=1)])
    return {"mean": units.mean(axis=0), "spread": np.sqrt(units.var(axis=0).sum()) + np.float32(1e-3)}


def _vector(fitted: State, vectors: np.ndarray) -> np.ndarray:
    """Centred, and scaled as a whole, so that its leading directions keep their lead. Zeros stay zeros."""
    centred = (unit_rows(vectors) - fitted["mean"]) / fitted["spread"] * vectors.any(axis=1, keepdims=True)
    return centred @ fitted["reduce"] if "reduce" in fitted else centred


def _spans(blocks: dict[str, np.ndarray]) -> dict[str, slice]:
    ends = np.cumsum([block.shape[1] for block in blocks.values()]).tolist()
    return {name: slice(end - block.shape[1], end) for (name, block), end in zip(blocks.items(), ends, strict=True)}
