"""An outside tool's scores, such as Botometer's: reads them, and wraps them as a model."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from analytics import lists
from analytics.dataset import Dataset, Task
from analytics.models.simple import Majority
from cypher.errors import FlocklensError
from cypher.output.spreadsheet import MISSING

TOLERANCE = 0.02  # by which rounded probabilities may miss a sum of 1


def probabilities_in(
    table: pd.DataFrame, classes: list[str], origin: str, renamed: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """A column for each class, from a table as `lists.read` gives it. Rows without scores are left out.

    The table has a column for each class, which may be a new one. Of two classes one will do, and `score` is the last.
    """
    class_of = {
        name.replace(" ", "_"): today for name, today in ({c: c for c in classes} | dict(renamed or {})).items()
    }
    cells = table.drop(columns=list(lists.NAMING_COLUMNS), errors="ignore").astype("string")
    cells = cells.rename(columns=lambda name: name if name in class_of else re.sub(r"^(p|prob\w*?)_", "", name))
    cells = cells.loc[:, ~cells.columns.duplicated()].rename(columns=class_of)
    cells = cells.mask(cells.apply(lambda column: column.str.lower().isin(MISSING)))
    numbers = cells.apply(lambda column: pd.to_numeric(column.str.replace(",", "."), errors="coerce")).astype(float)
    known = list(dict.fromkeys(name for name in cells if name in classes))
    others = [name for name in numbers.dropna(axis=1, how="all") if name not in classes]
    used = next((names for names in (known, known + others) if len(names) > 1 and _sum_to_one(numbers[names])), None)
    if not used and len(known) == len(classes) > 1:
        used = known
    elif not used and len(classes) == 2:
        used = known or [name for name in ("score", "probability") if name in cells][:1]
    if not used:
        which = f" ({', '.join(classes)})" if classes else ""
        raise FlocklensError(
            f"{origin} needs a column of probabilities for each class{which}, or for two classes, `score`."
        )
    found = numbers[used][cells[used].notna().all(axis=1)]
    if found.empty or not ((found >= 0) & (found <= 1)).all(axis=None):
        raise FlocklensError(
            f"{origin} must have scores from 0 to 1. Apply softmax to logits, and divide Botometer's 0 to 5 by 5."
        )
    if len(used) == 1:
        name = known[0] if known else classes[-1]
        return pd.DataFrame({each: found[used[0]] if each == name else 1 - found[used[0]] for each in classes})
    found = found.T.groupby(level=0, sort=False).sum().T  # earlier classes may be one today
    return found.div(found.sum(axis=1), axis=0).dropna()


def _sum_to_one(scores: pd.DataFrame) -> bool:
    return bool(((scores.dropna().sum(axis=1) - 1).abs() <= TOLERANCE).all())


class Outside(Majority):
    """An account that has no score gets the training set's largest class."""

    def __init__(self, path: Path, data: Dataset, task: Task) -> None:
        scores = probabilities_in(lists.read(path), task.classes, str(path))
        if set(scores) != set(task.classes):
            raise FlocklensError(f"{path} needs a column for each class ({', '.join(task.classes)}), and no other.")
        self._scores = scores[task.classes].reindex(data.users["id"]).to_numpy()
        self.scored = int((~np.isnan(self._scores[task.y >= 0, 0])).sum())
        if not self.scored:
            raise FlocklensError(f"No id in {path} belongs to a labelled account.")

    def predict(self, data: Dataset) -> np.ndarray:
        return np.where(np.isnan(self._scores), super().predict(data), self._scores)
