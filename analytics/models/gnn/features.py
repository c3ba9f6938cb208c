"""What a network reads of each account: `x` with the user's own columns rescaled, and a vector of its shared targets.

A shared target is an account that is no row, and that several rows mention, answer or retweet. An export's edges leave
such accounts out. Models of earlier releases have an empty state, and read `x` as it is.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.dataset import Dataset
from analytics.features.profile import PROPERTIES
from analytics.features.text.counting import inverse_frequency
from analytics.features.text.lsa import directions, tf_idf
from analytics.models import State

TARGET_WIDTH = 16  # 32 and 64 did no better in cross-validation on Catalonia's training set
MAX_TARGETS = 50_000
MAX_SAMPLED_ROWS = 20_000


def fit(data: Dataset, with_targets: bool = True) -> State:
    """Needs no labels. Targets are kept by id, so the state fits any export."""
    return _fit_scales(data) | (_fit_targets(data) if with_targets else {})


def has_targets(state: State) -> bool:
    return "targets" in state


def _fit_scales(data: Dataset) -> State:
    """Each own column's median, and its median distance from that. An embedding's columns share one scale.

    A standard deviation would be set by the few largest values, and leave all other accounts looking alike.
    """
    if not data.own.shape[1]:
        return {}
    sample, embedded = data.own[:: -(-len(data) // MAX_SAMPLED_ROWS)], data.embedding.shape[1]
    centres = np.median(sample, axis=0)
    distances = np.abs(sample - centres)
    scales = np.array([_typical(column) for column in distances.T], np.float32)
    scales[:embedded] = _typical(np.linalg.norm(distances[:, :embedded], axis=1))
    return {"centres": centres, "scales": scales}


def _typical(distances: np.ndarray) -> float:
    return float(np.median(distances[distances > 0])) if distances.any() else 1


def _fit_targets(data: Dataset) -> State:
    """TF-IDF of each row's targets, reduced by SVD."""
    rows_of_target = data.targets.drop_duplicates(["row", "target"])["target"].value_counts(sort=False)
    shared = rows_of_target[(rows_of_target > 1) & ~rows_of_target.index.isin(data.users["id"])]
    if shared.empty:
        return {}
    targets = np.array(sorted(shared.nlargest(MAX_TARGETS).index), str)
    counts = _counts(data, targets)
    idf = inverse_frequency(counts)
    weighted = tf_idf(counts, idf)
    vectors = directions(weighted, TARGET_WIDTH)
    found = weighted @ vectors
    units = _unit_rows(found[found.any(axis=1)])
    spread = np.sqrt(units.var(axis=0).sum()) + np.float32(1e-3)
    return {"targets": targets, "idf": idf, "vectors": vectors, "mean": units.mean(axis=0), "spread": spread}


def _counts(data: Dataset, targets: np.ndarray) -> sparse.csr_array:
    columns = pd.Index(targets).get_indexer(data.targets["target"])
    found = data.targets[columns >= 0]
    places = (found["row"].to_numpy(np.int32), columns[columns >= 0].astype(np.int32))
    return sparse.csr_array((found["count"].to_numpy(np.float32), places), (len(data), len(targets)))


def _unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


class NodeFeatures:
    """Rows are computed when they are read, so that a memory-mapped `x` is never copied whole."""

    def __init__(self, state: State, data: Dataset) -> None:
        self._x, self._state = data.x, state
        self._targets = np.zeros((len(data), 0), np.float32)
        self.shortcut_columns: list[int] = []
        if has_targets(state):
            found = tf_idf(_counts(data, state["targets"]), state["idf"]) @ state["vectors"]
            self._targets = (_unit_rows(found) - state["mean"]) / state["spread"] * found.any(axis=1, keepdims=True)
            text = range(len(PROPERTIES), len(PROPERTIES) + data.text.shape[1])
            self.shortcut_columns = [*text, *range(data.x.shape[1], self.width)]

    @property
    def width(self) -> int:
        return self._x.shape[1] + self._targets.shape[1]

    def __len__(self) -> int:
        return len(self._x)

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        if not self._state:
            return self._x[rows]
        x = np.hstack([self._x[rows], self._targets[rows]], dtype=np.float32)
        if "scales" in self._state:  # asinh is linear near the median, and logarithmic in the tails
            own = slice(self._x.shape[1] - len(self._state["scales"]), self._x.shape[1])
            x[:, own] = np.arcsinh((x[:, own] - self._state["centres"]) / self._state["scales"])
        return x
