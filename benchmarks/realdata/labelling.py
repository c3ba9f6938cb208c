"""Simulates the labelling queue against random picks. A set's own labels stand in for the annotator."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from analytics import labelling
from analytics.clusters.leiden import leiden
from analytics.clusters.method import gather
from analytics.dataset import Dataset, Task
from analytics.evaluation import splits
from analytics.evaluation.metrics import macro_f1
from analytics.models import Setup, State
from analytics.models.crossfit import CrossFitted
from analytics.models.default import DefaultLearner
from analytics.models.default.signals import Inputs
from cypher.errors import TooLittleData
from realdata.scores import Baseline, Score
from realdata.workspace import Workspace

BATCH = 25  # labels between two trainings
MAX_SCORED = 1500  # accounts in the pool, and in the test set
Picker = Callable[[pd.DataFrame], list[str]]


class PreparedLearner(DefaultLearner):
    """The default model, with the steps that need no labels done once for all trainings."""

    def __init__(self, data: Dataset) -> None:
        super().__init__(Setup())
        self._features = super().fit_features(data)
        self.prepared = super().inputs(self._features, data)

    def fit_features(self, data: Dataset) -> State:
        return self._features

    def inputs(self, feature_state: State, data: Dataset, rows: np.ndarray | None = None) -> Inputs:
        return self.prepared


def from_queue(fresh: pd.DataFrame) -> list[str]:
    kinds = labelling.informative(fresh, BATCH)
    return list(labelling.interleave(*([(id, why) for id in ids] for why, ids in kinds.items())))


def at_random(fresh: pd.DataFrame) -> list[str]:
    return fresh["id"].tolist()


class Simulation:
    def __init__(self, data: Dataset, task: Task) -> None:
        self._data, self._task, self._learner = data, task, PreparedLearner(data)
        ties, posts = self._learner.prepared.adjacencies.everyone, pd.read_parquet(data.folder / "posts.parquet")
        clusters = gather(leiden((ties + ties.T).tocsr(), 1.0, 0))[0] if ties.nnz else 0
        tweets = np.bincount(posts["row"], minlength=len(data))
        self._accounts = pd.DataFrame({"id": data.ids, "cluster": clusters, "tweets": tweets, "confidence": 0.0})

    def curve(self, pick: Picker, labels: int, seed: int) -> list[float]:
        """The macro-F1 after each batch, on 30% of the labelled groups, which are never picked."""
        data, task, random = self._data, self._task, np.random.default_rng(seed)
        pool, test = (random.permutation(rows)[:MAX_SCORED] for rows in splits.deal(task, task.labelled, [7, 3], seed))
        fresh, train, scores = self._accounts.iloc[pool], pool[:0], []
        for _ in range(labels // BATCH):
            picked = fresh["id"].isin(pick(fresh)[:BATCH])
            fresh, train = fresh[~picked], np.union1d(train, fresh.index[picked])
            model, rows = CrossFitted("default", Setup(seed)), np.concatenate([test, fresh.index])
            model.learner, chosen = self._learner, np.full(len(rows), np.bincount(task.y[train]).argmax())
            with suppress(TooLittleData):  # without a model, everyone is given the largest class
                inputs = model.fit(data, task.only(train), train, train[:0])
                probabilities = model.probabilities(model.logits_of(inputs, rows, model.folds(data)[rows]))
                chosen = model.choose(probabilities)
                fresh = fresh.assign(confidence=probabilities[np.arange(len(rows)), chosen][len(test) :])
            scores.append(macro_f1(task.y[test], chosen[: len(test)]))
        return scores


def queue(workspace: Workspace, name: str, task: str, labels: int = 75, seeds: int = 10) -> Iterator[Score]:
    """Random picks go on to twice the labels, to find how many they need for the queue's score."""
    data = workspace.export(name)
    simulation = Simulation(data, data.task(task))
    queued = [simulation.curve(from_queue, labels, seed)[-1] for seed in range(seeds)]
    random = np.mean([simulation.curve(at_random, 2 * labels, seed) for seed in range(seeds)], axis=0)
    needed = np.interp(np.mean(queued), np.maximum.accumulate(random), BATCH * np.arange(1, len(random) + 1))
    yield Score(
        f"`default` on {task}, {labels} labels from the queue, {seeds} runs: macro-F1",
        float(np.mean(queued)),
        float(np.std(queued, ddof=1)),
        Baseline("random picks", float(random[labels // BATCH - 1])),
        note=f"random picks need {'over ' if np.mean(queued) > random.max() else ''}{needed:.0f} labels",
    )
