"""The two simple baselines that every model is compared with."""

import numpy as np

from analytics.dataset import Dataset, Task
from analytics.models import class_shares


class Majority:
    """Always predicts the largest class."""

    def fit(self, data: Dataset, task: Task, train: np.ndarray, val: np.ndarray) -> None:
        self.shares = class_shares(task.y[train], len(task.classes))

    def predict(self, data: Dataset) -> np.ndarray:
        return np.tile(self.shares, (len(data), 1))


class Stump(Majority):
    """A tree with one split, on any feature or count of edges. It detects labels that follow from one feature."""

    def __init__(self) -> None:
        from sklearn.tree import DecisionTreeClassifier

        self._estimator = DecisionTreeClassifier(max_depth=1, random_state=0)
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
        """Reads only the column that the tree splits on, so that the features are never copied."""
        probabilities, tree = super().predict(data), self._estimator.tree_
        if self.feature:
            above = self._columns(data)[self.feature].astype(np.float32) > tree.threshold[0]
            leaves = np.where(above, tree.children_right[0], tree.children_left[0])
            probabilities[:, self._estimator.classes_] = tree.value[leaves, 0]
        return probabilities
