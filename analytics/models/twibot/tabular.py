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

    The bigrams for a handle's likelihood are counted on this export's handles, and not on two million others.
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

    PROFILE = (
        "screen_name_length",
        "description_length",
        "age",
        "friends",
        "followers",
        "ratio",
        "statuses",
        "statuses_a_day",
    )
    CONTENT = ("links", "distinct_links", "mentions", "distinct_mentions", "similarity", "compression")

    def features(self, data: Dataset) -> np.ndarray:
        columns = [features.of_profiles(data)[list(self.PROFILE)], features.of_posts(data)[list(self.CONTENT)]]
        follows = adjacencies.follows(data)
        for axis in (0, 1):
            mutual = (
                np.zeros(len(data))
                if follows is None
                else follows.multiply(follows.T).sum(axis=1) / np.maximum(follows.sum(axis=axis), 1)
            )
            columns.append(mutual)
        return np.column_stack(columns)


class Miller:
    """Miller et al., 2014: humans are clustered on 107 features, and an account far from all clusters is a bot.

    The 95 character frequencies are theirs, and the 12 account features are the nearest that an export has. Plain
    k-means stands for their two stream algorithms, and the distance that makes a bot is chosen by MCC on labels.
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
        points, judged = self._points(data), val if len(val) else train
        humans = np.unique(points[train[task.y[train] == 0]], axis=0)
        self._clusters = KMeans(min(20, -(-len(humans) // 10)), random_state=self._seed).fit(humans)
        distances = self._clusters.transform(points[judged]).min(axis=1)
        cuts = np.quantile(distances, np.linspace(0.02, 0.98, 49))
        self._cut = max(cuts, key=lambda cut: matthews_corrcoef(task.y[judged], distances > cut))

    def predict(self, data: Dataset) -> np.ndarray:
        bot = expit(self._clusters.transform(self._points(data)).min(axis=1) - self._cut)
        return np.column_stack([1 - bot, bot])


class Alhosseini(Gnn):
    """Alhosseini et al., 2019: a graph convolutional network over follows, on six numbers of a profile.

    It is our two-layer `gcn`, with the width and the training of MGTAB's, on standardised logarithms.
    """

    def __init__(self, setup: Setup) -> None:
        super().__init__("gcn", setup)

    def _seen(self, data: Dataset) -> Dataset:
        table = features.of_profiles(data)[
            ["age", "favourites", "statuses", "screen_name_length", "followers", "friends"]
        ]
        follows = [name for name in data.relations if name in ("follower", "friend")]
        return replace(data.with_relations(follows), x=features.standardised(table))

    def fit(self, data: Dataset, task: Task, train: np.ndarray, val: np.ndarray) -> None:
        super().fit(self._seen(data), task, train, val)

    def predict(self, data: Dataset) -> np.ndarray:
        return super().predict(self._seen(data))
