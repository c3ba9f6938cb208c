"""MGTAB's four feature-based baselines, and the two simple baselines that every result stands beside."""

import numpy as np
from scipy.special import softmax
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from analytics.dataset import Dataset, Task
from analytics.models import Setup

ESTIMATORS = {
    "adaboost": lambda seed: AdaBoostClassifier(n_estimators=50, random_state=seed),
    "tree": lambda seed: DecisionTreeClassifier(random_state=seed),
    "forest": lambda seed: RandomForestClassifier(100, n_jobs=-1, random_state=seed),
    "svm": lambda seed: SVC(random_state=seed),
}


class Majority:
    """Always the largest class."""

    def fit(self, data: Dataset, task: Task, train: np.ndarray, val: np.ndarray) -> None:
        self.shares = np.bincount(task.y[train], minlength=len(task.classes)) / len(train)

    def predict(self, data: Dataset) -> np.ndarray:
        return np.tile(self.shares, (len(data), 1))


class Classic(Majority):
    """A scikit-learn estimator on `features.pt`, with the settings of MGTAB's appendix A.4."""

    def __init__(self, name: str, setup: Setup) -> None:
        self.estimator = ESTIMATORS[name](setup.seed)

    def features(self, data: Dataset) -> np.ndarray:
        return data.x

    def fit(self, data: Dataset, task: Task, train: np.ndarray, val: np.ndarray) -> None:
        super().fit(data, task, train, val)
        x = self.features(data)[train]
        self.informed = bool((x != x[0]).any())  # an export of follows alone has no features
        if self.informed:
            self.estimator.fit(x, task.y[train])

    def predict(self, data: Dataset) -> np.ndarray:
        probabilities = super().predict(data)
        if not self.informed:
            return probabilities
        if isinstance(self.estimator, SVC):  # it has margins only, which rank but are no probabilities
            margins = self.estimator.decision_function(self.features(data))
            found = softmax(margins if margins.ndim == 2 else np.column_stack([0 * margins, margins]), axis=1)
        else:
            found = self.estimator.predict_proba(self.features(data)).round(9)  # threads add in any order
        probabilities[:, self.estimator.classes_] = found
        return probabilities


class Stump(Majority):
    """A tree with one split, on any feature or number of edges. If it matches a model, the labels are shallow."""

    def __init__(self, setup: Setup) -> None:
        self._estimator = DecisionTreeClassifier(max_depth=1, random_state=setup.seed)
        self.feature: str | None = None

    def _columns(self, data: Dataset) -> dict[str, np.ndarray]:
        names = [*data.manifest.features, *data.manifest.extra_features]
        return dict(zip(names, (*data.x.T, *data.extra.T), strict=True)) | data.degrees

    def fit(self, data: Dataset, task: Task, train: np.ndarray, val: np.ndarray) -> None:
        super().fit(data, task, train, val)
        columns = self._columns(data)
        self._estimator.fit(np.column_stack([column[train] for column in columns.values()]), task.y[train])
        self.feature = list(columns)[self._estimator.tree_.feature[0]] if self._estimator.get_depth() else None

    def predict(self, data: Dataset) -> np.ndarray:
        """From its one column, so that the features are never copied."""
        probabilities, tree = super().predict(data), self._estimator.tree_
        if self.feature:
            above = self._columns(data)[self.feature].astype(np.float32) > tree.threshold[0]
            leaves = np.where(above, tree.children_right[0], tree.children_left[0])
            probabilities[:, self._estimator.classes_] = tree.value[leaves, 0]
        return probabilities
