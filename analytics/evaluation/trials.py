"""Tests a model on a split, and compares its scores with those of two simple baselines."""

from collections import Counter

import numpy as np

from analytics.dataset import Dataset, Task
from analytics.evaluation.metrics import Trial, summarise
from analytics.evaluation.scores import Baselines, Evaluation, Scores, StumpScores
from analytics.evaluation.splits import Split
from analytics.models import Model
from analytics.models.crossfit import CrossFitted
from analytics.models.simple import Majority, Stump

MARGIN = 0.02  # accuracies that differ by less count as about equal


def describe(data: Dataset, task: Task, split: str, f1_class: str | None = None) -> str:
    return (
        f"task {task.name}, {(task.y >= 0).sum():,} labelled accounts; {split}; "
        f"relations: {', '.join(data.relations_with_edges()) or 'none with edges'}; "
        f"F1 is {f'that of the class {f1_class}' if f1_class else 'macro-F1'}"
    )


def trial(model: Model, data: Dataset, task: Task, split: Split) -> Trial:
    model.fit(data, task.only(split.train, split.val), split.train, split.val)
    return predictions(model, data).take(split.test)


def predictions(model: Model, data: Dataset) -> Trial:
    """A fitted model's answers for all rows. The papers' models choose the most probable class."""
    probabilities = model.predict(data)
    chosen = model.choose(probabilities) if isinstance(model, CrossFitted) else None
    return Trial(np.arange(len(data)), probabilities, chosen)


def score_baselines(
    data: Dataset, task: Task, parts: list[Split], f1_class: str | None = None, pooled: bool = False
) -> Baselines:
    """The scores of the majority class and of a one-split tree, and the feature that the tree chose most often."""
    stumps = [Stump() for _ in parts]
    of_stump = [trial(model, data, task, split) for model, split in zip(stumps, parts, strict=True)]
    of_majority = [trial(Majority(), data, task, split) for split in parts]
    majority, stump = (summarise(task, trials, f1_class, pooled) for trials in (of_majority, of_stump))
    feature = Counter(model.feature for model in stumps).most_common(1)[0][0]
    return Baselines(majority, StumpScores(feature, **vars(stump)))


def with_baselines(model: str, protocol: str, scores: Scores, baselines: Baselines) -> Evaluation:
    stump, majority = baselines.stump, baselines.majority
    matches = stump.accuracy >= scores.accuracy - MARGIN and stump.accuracy > majority.accuracy + MARGIN
    matched_by = stump.feature if matches else None
    return Evaluation(**vars(scores), model=model, protocol=protocol, baselines=baselines, matched_by=matched_by)
