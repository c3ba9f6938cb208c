"""What the default model knows of an account before any label: named numbers, and vectors of its words and contacts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from analytics.dataset import Dataset
from analytics.models import State, nest, part
from analytics.models.default.ways import Ways, find_ways, relation_matrices
from analytics.profile import PROPERTIES
from analytics.text.counting import inverse_frequency, term_matrix, terms_of
from analytics.text.lsa import directions, tf_idf

# Some data sets call every verified account human, and since 2022 the mark can be bought.
UNUSED = ("verified", "missing_verified")
# The lists that get a vector, and its width. The words of the bio are treated as one more list of contacts.
CONTACTS = {"mentions": 16, "retweets": 16, "friends": 96, "followers": 96, "bio": 16}
MOST_CONTACTS = 50_000
TEXT_WIDTH = 128  # a wider text vector is reduced to this


class Rows(NamedTuple):
    table: np.ndarray  # named numbers
    own: np.ndarray  # the vectors of words and contacts, side by side
    smooth: np.ndarray  # the same, averaged over the account and two hops of its neighbours
    contacts: sparse.csr_array  # TF-IDF of each contact

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows(self.table[rows], self.own[rows], self.smooth[rows], self.contacts[rows])

    def with_columns(self, columns: np.ndarray) -> "Rows":
        return self._replace(table=np.hstack([self.table, columns]))


@dataclass(frozen=True)
class Inputs:
    ids: np.ndarray
    rows: Rows
    ways: Ways
    columns: list[str]  # of `rows.table`
    vector_spans: dict[str, slice]  # of `rows.own` and `rows.smooth`
    contact_spans: dict[str, slice]  # of `rows.contacts`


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
    for name, (counts, keys) in _contacts(data, relation_matrices(data)).items():
        used_by = np.bincount(counts.indices, minlength=len(keys))
        kept = np.argsort(-used_by, kind="stable")[: min(MOST_CONTACTS, (used_by > 1).sum())]
        if len(kept):
            idf = inverse_frequency(counts[:, kept])
            weighted = tf_idf(counts[:, kept], idf)
            vectors = directions(weighted, CONTACTS[name])
            state |= nest(name, {"keys": keys[kept], "idf": idf, "vectors": vectors} | _fit_vector(weighted @ vectors))
    return state


def inputs(state: State, data: Dataset) -> Inputs:
    matrices = relation_matrices(data)
    ways = find_ways(matrices, len(data))
    vectors, contacts = {}, {}
    if words := part("words", state):
        vectors["words"] = _vector(words, data.x[:, len(PROPERTIES) :])
    lists = _contacts(data, matrices)
    for name in CONTACTS:
        if fitted := part(name, state):
            counts, keys = lists.get(name) or (sparse.csr_array((len(data), 0), dtype=np.float32), [])
            counts.resize((len(data), len(keys) + 1))  # an empty last column, for contacts that this export lacks
            contacts[name] = tf_idf(counts[:, pd.Index(keys).get_indexer(fitted["keys"])], fitted["idf"])
            vectors[name] = _vector(fitted, contacts[name] @ fitted["vectors"])
    own = np.hstack([np.zeros((len(data), 0), np.float32), *vectors.values()]) / np.float32(max(len(vectors), 1) ** 0.5)
    spans = _spans(vectors)
    vectors.clear()
    smooth = np.empty_like(own)
    for span in spans.values():  # a vector at a time, to keep the copies small
        one_hop = ways.everyone @ own[:, span]
        smooth[:, span] = own[:, span] + one_hop + ways.everyone @ one_hop
    smooth /= np.maximum(np.sqrt(np.einsum("ij,ij->i", smooth, smooth)), 1e-6)[:, None]

    found = data.named_features()
    table = {name: found[name] for name in state["columns"].tolist()}
    if matrices:
        table |= {f"everyone:{name}": ways.everyone @ column for name, column in table.items() if "missing" not in name}
        table |= _degree_columns(matrices, ways)
    columns = np.empty((len(data), len(table)), np.float32)
    for at, column in enumerate(table.values()):
        columns[:, at] = column
    listed = sparse.hstack([sparse.csr_array((len(data), 0), dtype=np.float32), *contacts.values()], format="csr")
    rows = Rows(columns, own, smooth, listed)
    return Inputs(data.ids, rows, ways, list(table), spans, _spans(contacts))


def _degree_columns(matrices: dict[str, sparse.csr_array], ways: Ways) -> dict[str, np.ndarray]:
    """How many ties an account has, how they balance, and the same for its neighbours."""
    degrees = {f"ties_{way}": np.log1p(np.diff(ties.indptr), dtype=np.float32) for way, ties in ways.ties.items()}
    for a, b in (("friends", "followers"), ("mutuals", "friends"), ("mutuals", "followers"), ("addressed", "audience")):
        if a in ways.ties:
            degrees[f"{a}_to_{b}"] = degrees[f"ties_{a}"] - degrees[f"ties_{b}"]
    columns = dict(degrees)
    for name, degree in degrees.items():
        columns |= {f"{way}:{name}": means @ degree for way, means in ways.means.items()}
        columns[f"two_hops:{name}"] = ways.everyone @ (ways.everyone @ degree)
    for name, matrix in matrices.items():
        if name != "friend":
            columns |= {f"{name}_out": np.log1p(matrix.sum(axis=1)), f"{name}_in": np.log1p(matrix.sum(axis=0))}
    return columns


def _contacts(data: Dataset, matrices: dict[str, sparse.csr_array]) -> dict[str, tuple[sparse.csr_array, np.ndarray]]:
    """For each list of contacts: how often each row has each, and the contacts' ids."""
    found = {}
    for name, kinds in (("mentions", ("mention", "reply", "quote", "retweet")), ("retweets", ("retweet",))):
        targets = data.targets[data.targets["kind"].isin(kinds)]
        found[name] = _tabulate(targets["row"], targets["target"], targets["count"], len(data))
    if "description" in data.users:
        seen: dict[str, int] = {}
        bios = pa.array(data.users["description"].fillna("").tolist(), pa.large_string())

        def split(chunks: list[str]) -> list[list[int]]:
            return [[seen.setdefault(term, len(seen)) for term in terms_of(chunk)] for chunk in chunks]

        counts, terms = (
            term_matrix(bios, np.arange(len(data)), len(data), split, seen.__len__),
            np.array(list(seen), str),
        )
        found["bio"] = (counts[:, np.argsort(terms)], np.sort(terms))
    if "friend" in matrices:
        ids = data.ids
        found |= {"friends": (matrices["friend"].copy(), ids), "followers": (matrices["friend"].T.tocsr(), ids)}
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
