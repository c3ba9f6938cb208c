"""An outside tool's scores, such as Botometer's, wrapped as a model."""

from pathlib import Path

import numpy as np
import pandas as pd

from analytics import lists
from analytics.dataset import Dataset, Task
from analytics.models.simple import Majority
from cypher.errors import FlocklensError


class Outside(Majority):
    """An account that has no score gets the training set's largest class."""

    def __init__(self, path: Path, data: Dataset, task: Task) -> None:
        table, classes = lists.read(path), task.classes
        single = next((name for name in ("score", classes[-1]) if name in table and len(classes) == 2), None)
        if not single and not set(classes) <= set(table.columns):
            raise FlocklensError(f"{path} needs a column for each class ({', '.join(classes)}), or for two, `score`.")
        cells = table[[single] if single else classes].replace("", np.nan).dropna()
        scores = cells.apply(pd.to_numeric, errors="coerce")
        if not ((scores >= 0) & (scores <= 1)).all(axis=None):
            raise FlocklensError(f"The scores in {path} must be numbers from 0 to 1. Divide Botometer's 0 to 5 by 5.")
        scores = pd.concat([1 - scores, scores], axis=1) if single else scores
        self._scores = scores.div(scores.sum(axis=1), axis=0).reindex(data.users["id"]).to_numpy()
        self.scored = int((~np.isnan(self._scores[task.y >= 0, 0])).sum())
        if not self.scored:
            raise FlocklensError(f"No id in {path} belongs to a labelled account.")

    def predict(self, data: Dataset) -> np.ndarray:
        return np.where(np.isnan(self._scores), super().predict(data), self._scores)
