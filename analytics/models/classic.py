"""MGTAB's four feature-based baselines."""

import numpy as np
from scipy.special import softmax
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from analytics.dataset import Dataset, Task
from analytics.models import Setup
from analytics.models.gnn import features
from analytics.models.simple import Majority

ESTIMATORS = {
    "adaboost": lambda seed: AdaBoostClassifier(n_estimators=50, random_state=seed),
    "tree": lambda seed: DecisionTreeClassifier(random_state=seed),
    "forest": lambda seed: RandomForestClassifier(100, n_jobs=-1, random_state=seed),
    "svm": lambda seed: SVC(random_state=seed),
}


class Classic(Majority):
    """A scikit-learn estimator on `features.pt`, with the settings of MGTAB's appendix A.4."""

    def __init__(self, name: str, setup: Setup) -> None:
        self.estimator = ESTIMATORS[name](setup.seed)

    def features(self, data: Dataset) -> np.ndarray:
        """An SVM compares distances, which one own feature of large values would decide alone."""
        if not isinstance(self.estimator, SVC):
            return data.x
        return features.NodeFeatures(features.fit(data, with_targets=False), data)[:]

    def fit(self, data: Dataset, task: Task, train: np.ndarray, val: np.ndarray) -> None:
        super().fit(data, task, train, val)
        x = self.features(data)[train]
        self.has_features = bool((x != x[0]).any())  # an export of follows alone has no features
        if self.has_features:
            self.estimator.fit(x, task.y[train])

    def predict(self, data: Dataset) -> np.ndarray:
        probabilities = super().predict(data)
        if not self.has_features:
            return probabilities
        if hasattr(self.estimator, "predict_proba"):
            found = self.estimator.predict_proba(self.features(data)).round(9)  # threads sum in any order
        elif hasattr(self.estimator, "decision_function"):  # an SVM's margins rank accounts, but are no probabilities
            margins = self.estimator.decision_function(self.features(data))
            found = softmax(margins if margins.ndim == 2 else np.column_stack([0 * margins, margins]), axis=1)
        else:
            found = self.estimator.predict(self.features(data))[:, None] == self.estimator.classes_
        probabilities[:, self.estimator.classes_] = found
        return probabilities
