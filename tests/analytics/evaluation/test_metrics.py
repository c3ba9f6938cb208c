import numpy as np
import pytest

from analytics.dataset import Task
from analytics.evaluation.metrics import Trial, summarise


def test_the_spread_is_the_samples_and_one_run_has_none():
    rows = np.arange(2)
    task = Task("bot", ["human", "bot"], rows, rows, np.full(2, ""))
    right, wrong = Trial(rows, np.eye(2)), Trial(rows, 1 - np.eye(2))
    assert summarise(task, [right, wrong]).accuracy_std == pytest.approx(0.5**0.5)
    assert summarise(task, [right]).accuracy_std is None
