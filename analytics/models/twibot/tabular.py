"""The baselines on tables of features."""

from dataclasses import replace

import numpy as np
from scipy.special import expit
from sklearn.cluster import KMeans
from sklearn.metrics import matthews_corrcoef

from analytics.dataset import Dataset, Task
from analytics.models import Setup
from analytics.models.classic import Classic
from analytics.models.default import adjacencies
from analytics.models.gnn.trainer import Gnn
from analytics.models.twibot import features


class Yang(Classic):
    """Yang et al., 2020: a random forest of 100 trees on 8 profile fields and 12 features derived from them.

    A handle's likelihood uses the bigrams of this export's handles, where the paper uses two million others.
    """

    def __init__(self, setup: Setup) -> None:
        super().__init__("forest", setup)

    def features(self, data: Dataset) -> np.ndarray:
        return features.of_profiles(data)[features.YANG].to_numpy()


class Lee(Yang):
    """Lee et al., 2011: a random forest on an account's demographics, friendships and content.

    The spread of its contacts' ids and the rate at which its follows change are left out, since no export has them.
    Mutual follows are counted within the collection, and content similarity is over the latest 20 tweets.
    """

    PROFILE = "screen_name_length description_length age friends followers ratio statuses statuses_a_day".split()
    CONTENT = ("links", "distinct_links", "mentions", "distinct_mentions", "similarity", "compression")

    def features(self, data: Dataset) -> np.ndarray:
        columns = [features.of_profiles(data)[self.PROFILE], features.of_posts(data)[list(self.CONTENT)]]
        if (follows := adjacencies.follows(data)) is None:
            return np.column_stack([*columns, np.zeros((len(data), 2))])
        mutual = follows.multiply(follows.T).sum(axis=1)
        return np.column_stack([*columns, *(mutual / np.maximum(follows.sum(axis=axis), 1) for axis in (0, 1))])


class Miller:
    """Miller et al., 2014: humans are clustered on 107 features, and an account far from all clusters is a bot.

    The 95 character frequencies are the paper's, and the 12 account features are the closest that an export has. Plain
    k-means replaces the two streaming algorithms, and the distance threshold is chosen by MCC on the labels.
    """

    PROFILE = ("followers", "friends", "favourites", "listed", "statuses", "verified", "ratio", "age")
    CONTENT = ("retweets", "links", "mentions", "hashtags", *(f"character_{code}" for code in range(32, 127)))

    def __init__(self, setup: Setup) -> None:
        self._seed = setup.seed

    def _points(self, data: Dataset) -> np.ndarray:
        return features.standardised(
            features.of_profiles(data)[list(self.PROFILE)].join(features.of_posts(data)[list(self.CONTENT)])
        )

    def fit(self, data: Dataset, task: Task, train: np.ndarray, val: np.ndarray) -> None:
        points, validation = self._points(data), val if len(val) else train
        humans = np.unique(points[train[task.y[train] == 0]], axis=0)
        self._clusters = KMeans(min(20, -(-len(humans) // 10)), random_state=self._seed).fit(humans)
        distances = self._clusters.transform(points[validation]).min(axis=1)
        thresholds = np.quantile(distances, np.linspace(0.02, 0.98, 49))
        self._threshold = max(thresholds, key=lambda each: matthews_corrcoef(task.y[validation], distances > each))

    def predict(self, data: Dataset) -> np.ndarray:
        bot = expit(self._clusters.transform(self._points(data)).min(axis=1) - self._threshold)
        return np.column_stack([1 - bot, bot])


class Alhosseini(Gnn):
    """Alhosseini et al., 2019: a graph convolutional network over follows, on six numbers of a profile.

    We use our two-layer `gcn`, with MGTAB's width and training, on standardised logarithms.
    """

    def __init__(self, setup: Setup) -> None:
        super().__init__("gcn", setup)

    def _inputs(self, data: Dataset) -> Dataset:
        columns = ["age", "favourites", "statuses", "screen_name_length", "followers", "friends"]
        follows = [name for name in data.relations if name in adjacencies.FOLLOWS]
        return replace(data.with_relations(follows), x=features.standardised(features.of_profiles(data)[columns]))

    def fit(self, data: Dataset, task: Task, train: np.ndarray, val: np.ndarray) -> None:
        super().fit(self._inputs(data), task, train, val)

    def predict(self, data: Dataset) -> np.ndarray:
        return super().predict(self._inputs(data))
