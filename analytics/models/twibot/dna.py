"""Digital DNA."""

from collections import Counter

import numpy as np
from sklearn.metrics import matthews_corrcoef

from analytics.dataset import Dataset, Task
from analytics.models import Setup
from analytics.models.twibot import features

BASES = {"post": "A", "quote": "A", "reply": "C", "retweet": "T"}


class Cresci:
    """Cresci et al., 2016: a timeline is a string of its posts' types, and bots share a long substring.

    For each length, take the substring that most accounts share. The accounts that have it are the bots, at the length
    with the best MCC on the training labels. We try 30 lengths on the latest 200 posts, and predict 0 or 1.
    """

    def __init__(self, setup: Setup) -> None:
        self._substring = ""

    def _strings(self, data: Dataset, rows: np.ndarray) -> list[str]:
        found = {row: "".join(posts["kind"].map(BASES)) for row, posts in features.timelines(data, rows)}
        return [found.get(row, "") for row in rows]

    def fit(self, data: Dataset, task: Task, train: np.ndarray, val: np.ndarray) -> None:
        strings, candidates = self._strings(data, train), ["-"]
        for length in np.unique(np.geomspace(1, features.MAX_POSTS, 30).round().astype(int)):
            substrings = ((each[at : at + length] for at in range(len(each) - length + 1)) for each in strings)
            shared = Counter(part for parts in substrings for part in dict.fromkeys(parts))
            candidates += [part for part, holders in shared.most_common(1) if holders > 1]
        self._substring = max(
            candidates, key=lambda part: matthews_corrcoef(task.y[train], [part in each for each in strings])
        )

    def predict(self, data: Dataset) -> np.ndarray:
        return np.eye(2)[[int(self._substring in each) for each in self._strings(data, np.arange(len(data)))]]
