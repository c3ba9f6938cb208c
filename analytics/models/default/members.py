"""The default model's members. Each stores what it learns as plain arrays, and scores with NumPy alone.

Only fitting imports scikit-learn, which takes longer to import than a small collection takes to score.
"""

from typing import TYPE_CHECKING, Protocol

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from analytics.models import State, class_shares
from analytics.models.default.signals import Rows
from analytics.models.default.trees import Tree, pack, total

if TYPE_CHECKING:
    from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier

MAX_Z_SCORE = 4
FEW_LABELS = 400  # with fewer, boosted trees add nothing but time, and a small forest will do


class Member(Protocol):
    def fit(self, rows: Rows, y: np.ndarray, classes: int, seed: int) -> State:
        """An empty state means that the data holds nothing for this member."""

    def score(self, state: State, rows: Rows) -> np.ndarray: ...


def _targets(y: np.ndarray, classes: int) -> np.ndarray:
    return np.eye(classes)[y] - class_shares(y, classes)


def _output_classes(y: np.ndarray) -> np.ndarray:
    """The class of each output of a scikit-learn estimator. With two classes there is one output, for the second."""
    present = np.unique(y)
    return present[1:] if len(present) == 2 else present


def _fit_scaler(table: np.ndarray) -> State:
    spread = table.std(axis=0)
    return {"mean": table.mean(axis=0), "scale": (spread > 1e-4) / np.maximum(spread, 1e-4)}


def _scaled(state: State, table: np.ndarray) -> np.ndarray:
    """Clipped z-scores, divided so that the average row has a length near 1."""
    table = ((table - state["mean"]) * state["scale"]).clip(-MAX_Z_SCORE, MAX_Z_SCORE)
    return table / np.sqrt(np.count_nonzero(state["scale"]) or 1)


class Linear:
    """Ridge regression on the smoothed vectors and the numbers, with balanced classes. It needs the fewest labels."""

    RIDGE = 5
    NUMBER_WEIGHT = 0.45  # relative to the vectors

    def fit(self, rows: Rows, y: np.ndarray, classes: int, seed: int) -> State:
        state, counts = _fit_scaler(rows.table), np.bincount(y, minlength=classes)
        x = np.hstack([rows.smooth, self.NUMBER_WEIGHT * _scaled(state, rows.table)], dtype=np.float64)
        present = counts > 0
        weighted = x.T * (counts[present].mean() / counts[y])
        targets = np.eye(classes)[y] - present / present.sum()
        weights = np.linalg.solve(weighted @ x + self.RIDGE * np.eye(x.shape[1]), weighted @ targets)
        of_vectors, of_numbers = np.split(weights, [rows.smooth.shape[1]])
        return state | {"weights": of_vectors, "number weights": self.NUMBER_WEIGHT * of_numbers}

    def score(self, state: State, rows: Rows) -> np.ndarray:
        scores = rows.smooth @ state["weights"]
        if "number weights" in state:  # older models read only the vectors
            scores += _scaled(state, rows.table) @ state["number weights"]
        return scores


class Contacts:
    """Logistic regression on single contacts, which keeps the detail that their vectors lose."""

    def fit(self, rows: Rows, y: np.ndarray, classes: int, seed: int) -> State:
        from sklearn.linear_model import LogisticRegression

        if not rows.contacts.nnz:
            return {}
        weights = np.zeros((rows.contacts.shape[1], classes), np.float32)
        weights[:, _output_classes(y)] = LogisticRegression(max_iter=1000).fit(rows.contacts, y).coef_.T
        return {"weights": weights}

    def score(self, state: State, rows: Rows) -> np.ndarray:
        return rows.contacts @ state["weights"]


class Characters:
    """Ridge regression on single character n-grams."""

    def fit(self, rows: Rows, y: np.ndarray, classes: int, seed: int) -> State:
        from sklearn.linear_model import Ridge

        fitted = Ridge(solver="sparse_cg", tol=0.01).fit(rows.grams, _targets(y, classes).astype(np.float32))
        return {"weights": fitted.coef_.T, "bias": fitted.intercept_}

    def score(self, state: State, rows: Rows) -> np.ndarray:
        return rows.grams @ state["weights"] + state["bias"]


class Kernel:
    """Ridge regression with a Gaussian kernel on all numbers and vectors, over a sample of landmark accounts."""

    LANDMARKS = 1500
    GAMMA = 0.2
    RIDGE = 0.5
    CHUNK = 8192
    VECTOR_WEIGHT = 0.7  # relative to the numbers; changing it changes what saved models predict

    def _points(self, state: State, rows: Rows) -> np.ndarray:
        table = _scaled(state, rows.table)
        return np.hstack([table, self.VECTOR_WEIGHT * rows.own, self.VECTOR_WEIGHT * rows.smooth], dtype=np.float32)

    def fit(self, rows: Rows, y: np.ndarray, classes: int, seed: int) -> State:
        from sklearn.metrics.pairwise import rbf_kernel

        state = _fit_scaler(rows.table)
        points, targets = self._points(state, rows), _targets(y, classes)
        landmarks = points[np.random.default_rng(seed).permutation(len(y))[: self.LANDMARKS]]
        left = self.RIDGE * rbf_kernel(landmarks.astype(np.float64), gamma=self.GAMMA) + 1e-3 * np.eye(len(landmarks))
        right = np.zeros((len(landmarks), classes))
        for start in range(0, len(y), self.CHUNK):
            kernel = rbf_kernel(points[start : start + self.CHUNK], landmarks, self.GAMMA).astype(np.float64)
            left += kernel.T @ kernel
            right += kernel.T @ targets[start : start + self.CHUNK]
        return state | {"landmarks": landmarks, "weights": np.linalg.solve(left, right), "gamma": np.array(self.GAMMA)}

    def score(self, state: State, rows: Rows) -> np.ndarray:
        # scikit-learn's kernel works in float64, which takes three times as long.
        points, landmarks, gamma = self._points(state, rows), state["landmarks"], float(state["gamma"])
        kernel = (2 * gamma * points) @ landmarks.T
        kernel -= gamma * np.einsum("ij,ij->i", points, points)[:, None]
        kernel -= gamma * np.einsum("ij,ij->i", landmarks, landmarks)
        return np.exp(kernel, out=kernel) @ state["weights"].astype(np.float32)


def dense(rows: Rows) -> np.ndarray:
    return np.hstack([rows.table, rows.own, rows.smooth])


class Boosted:
    """Gradient-boosted trees on all dense inputs: the vectors, the numbers, and the neighbours' means and labels."""

    def estimator(self, labels: int, seed: int) -> "HistGradientBoostingClassifier":
        from sklearn.ensemble import HistGradientBoostingClassifier

        return HistGradientBoostingClassifier(
            max_iter=120,
            learning_rate=0.05,
            max_leaf_nodes=15,
            max_depth=6,
            max_features=0.2,
            min_samples_leaf=int(np.clip(labels // 25, 2, 20)),
            l2_regularization=5,
            max_bins=63,
            early_stopping=False,
            random_state=seed,
        )

    def fit(self, rows: Rows, y: np.ndarray, classes: int, seed: int) -> State:
        # On few rows, threads mostly wait for each other, and on a busy machine that takes ten times as long.
        with threadpool_limits(1 if len(y) < 3000 else None, "openmp"):
            rounds = self.estimator(len(y), seed).fit(dense(rows), y)._predictors
        found = []
        for trees_of_round in rounds:
            for number, tree in zip(_output_classes(y), trees_of_round, strict=True):
                nodes = tree.nodes
                value = np.outer(nodes["value"], np.eye(classes)[number])
                found.append(Tree(nodes["feature_idx"], nodes["num_threshold"], nodes["left"], nodes["right"], value))
        return pack(found)

    def score(self, state: State, rows: Rows) -> np.ndarray:
        return total(state, dense(rows))


class Forest:
    """Extremely randomised trees on the numbers. With a few hundred labels they vary less than boosted trees."""

    SMOOTHING = 0.02  # added to each probability, so that the logarithm of 0 is never taken

    def estimator(self, labels: int, seed: int) -> "ExtraTreesClassifier":
        from sklearn.ensemble import ExtraTreesClassifier

        leaf = max(2, labels // 300)
        trees, jobs = (40, 1) if labels < FEW_LABELS else (100, -1)
        return ExtraTreesClassifier(
            trees, max_depth=12, min_samples_leaf=leaf, max_features=0.3, n_jobs=jobs, random_state=seed
        )

    def fit(self, rows: Rows, y: np.ndarray, classes: int, seed: int) -> State:
        trees = [tree.tree_ for tree in self.estimator(len(y), seed).fit(rows.table, y).estimators_]
        share = np.eye(classes)[np.unique(y)] / len(trees)
        packed = pack(
            [Tree(t.feature, t.threshold, t.children_left, t.children_right, t.value[:, 0] @ share) for t in trees]
        )
        return packed | {"prior": class_shares(y, classes)}

    def score(self, state: State, rows: Rows) -> np.ndarray:
        return np.log((total(state, rows.table) + self.SMOOTHING) / (state["prior"] + self.SMOOTHING))


class Centroids:
    """The cosine similarity of an account's contacts to each class's mean contacts. Its weights stay sparse."""

    def fit(self, rows: Rows, y: np.ndarray, classes: int, seed: int) -> State:
        membership = sparse.csr_array((np.ones(len(y), np.float32), (y, np.arange(len(y)))), (classes, len(y)))
        sums = membership @ rows.contacts
        lengths = np.sqrt(sums.power(2).sum(axis=1))
        weights = (sparse.diags_array(1 / np.maximum(lengths, 1e-6)) @ sums).T.tocsr()
        arrays = {"data": weights.data, "indices": weights.indices, "starts": weights.indptr}
        return arrays | {"classes": np.array(classes)}

    def score(self, state: State, rows: Rows) -> np.ndarray:
        shape = (rows.contacts.shape[1], int(state["classes"]))
        return (rows.contacts @ sparse.csr_array((state["data"], state["indices"], state["starts"]), shape)).toarray()


class Votes:
    """How much more common each class is among the neighbours (the table's last columns) than among all labels."""

    def fit(self, rows: Rows, y: np.ndarray, classes: int, seed: int) -> State:
        return {"prior": class_shares(y, classes)}

    def score(self, state: State, rows: Rows) -> np.ndarray:
        prior = state["prior"]
        return np.log1p(rows.table[:, -len(prior) :] / (prior + 0.1 / len(prior)))


# A few labels can't rank the members, so the blend starts from those that need the fewest. The unit is the spread of a
# member's scores. The values were chosen by cross-validation on all the real data sets at once.
PRIOR_WEIGHTS = {"linear": 0.5, "kernel": 0.25, "forest": 0.25, "characters": 0.25}
MEMBERS: dict[str, Member] = {
    "linear": Linear(),
    "contacts": Contacts(),
    "kernel": Kernel(),
    "boosted": Boosted(),
    "forest": Forest(),
}
MEMBERS_WITH_GRAMS = MEMBERS | {"characters": Characters()}
# The cost of trees grows with the square of the classes, and that of logistic regression with classes x contacts.
MEMBERS_FOR_MANY: dict[str, Member] = {
    "linear": Linear(),
    "centroids": Centroids(),
    "kernel": Kernel(),
    "votes": Votes(),
}
