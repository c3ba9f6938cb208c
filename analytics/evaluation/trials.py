"""Tries a model on a split, and sets its scores beside those of two simple baselines."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from analytics.dataset import Dataset, Task
from analytics.evaluation.metrics import Trial
from analytics.evaluation.scores import Baselines, Evaluation, Scores, StumpScores
from analytics.evaluation.splits import Split
from analytics.models import Model, Setup
from analytics.models.simple import Majority, Stump

NEARLY = 0.02  # of accuracy


def describe(data: Dataset, task: Task, split: str, f1_class: str | None = None) -> str:
    return (
        f"task {task.name}, {(task.y >= 0).sum():,} labelled accounts; {split}; "
        f"relations: {', '.join(data.relations_with_edges()) or 'none with edges'}; "
        f"F1 is {f'that of the class {f1_class}' if f1_class else 'macro-F1'}"
    )


def without_test_labels(task: Task, split: Split) -> Task:
    """`task` without any label that is not for training or validation, so that no model can see one."""
    y = np.full_like(task.y, -1)
    y[split.train], y[split.val] = task.y[split.train], task.y[split.val]
    return replace(task, y=y)


def trial(model: Model, data: Dataset, task: Task, split: Split) -> Trial:
    model.fit(data, without_test_labels(task, split), split.train, split.val)
    return Trial(split.test, model.predict(data)[split.test])


def score_baselines(data: Dataset, task: Task, parts: list[Split], score: Callable[[list[Trial]], Scores]) -> Baselines:
    """The scores of the majority class and of a one-split tree, and the feature that the tree most often split."""
    stumps = [Stump(Setup()) for _ in parts]
    stump = score([trial(model, data, task, split) for model, split in zip(stumps, parts, strict=True)])
    feature = Counter(model.feature for model in stumps).most_common(1)[0][0]
    return Baselines(
        score([trial(Majority(), data, task, split) for split in parts]), StumpScores(feature, **vars(stump))
    )


def with_baselines(model: str, protocol: str, scores: Scores, baselines: Baselines) -> Evaluation:
    stump = baselines.stump
    shallow = stump.accuracy >= scores.accuracy - NEARLY and stump.accuracy > baselines.majority.accuracy + NEARLY
    matched_by = stump.feature if shallow else None
    return Evaluation(**vars(scores), model=model, protocol=protocol, baselines=baselines, matched_by=matched_by)
