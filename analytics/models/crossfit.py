"""Fits a learner for each of five folds, and blends its members' scores into calibrated probabilities.

An account whose group is in a fold is scored by the model and the blend that did not see that fold. Any other account
gets the mean of the five models. The saved state calls the blends "pools".
"""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from analytics.dataset import Dataset, Task
from analytics.evaluation import splits
from analytics.models import FEW_CLASSES, Setup, State, make_learner, nest, part
from cypher.output.progress import Advance, no_progress
from cypher.schema import FIXED_CLASSES

FOLDS = 5
# The blend's penalties, in units of log loss. They matter only when labels are few. L1 is on the weights of all members
# but the first. L2 is on each weight's distance below and above its prior, and each bias's from its class's share.
L1_PENALTY, BELOW_PRIOR_PENALTY, ABOVE_PRIOR_PENALTY, BIAS_PENALTY = 1, 20, 0.1, 20


class CrossFitted:
    def __init__(self, name: str, setup: Setup, state: State | None = None) -> None:
        self.learner = make_learner(name, setup)
        self.state = state or {}
        self.lacking = ""  # the missing sources of data that the blends were fitted for
        self._seed = setup.seed

    def fit(self, data: Dataset, task: Task, train: np.ndarray, val: np.ndarray, advance: Advance = no_progress) -> Any:
        """Returns the learner's inputs for `data`. `val` is unused, since the folds replace it.

        `advance` gets 1 for each fold, 1 before them and 1 after them.
        """
        splits.check_labels(task.only(train))
        present = np.unique(task.y[train])
        classes, class_weights = len(task.classes), _class_weights(task, train)
        task = replace(task, classes=[task.classes[number] for number in present], y=_renumbered(task.y, present))
        folds = [fold for fold in splits.deal(task, train, [1] * FOLDS, self._seed) if len(fold)]
        feature_state = self.learner.fit_features(data)
        inputs = self.learner.inputs(feature_state, data)
        self.state = nest("survey", feature_state)
        advance(1)
        fold_of_row = np.full(len(data), -1)
        for number, fold in enumerate(folds):
            self.state |= nest(f"fold{number}", self.learner.fit(inputs, task, np.setdiff1d(train, fold)))
            fold_of_row[np.isin(task.groups, task.groups[fold])] = number
            advance(1)
        self.state |= {
            "present": present,
            "classes": np.array(classes),
            "class weights": class_weights,
            "ids": data.ids[fold_of_row >= 0],
            "folds": fold_of_row[fold_of_row >= 0],
        }
        train_folds = fold_of_row[train]
        self.state |= self._fit_blends(self._scores(inputs, train, train_folds), task.y[train], train_folds)
        advance(1)
        return inputs

    def _fit_blends(self, scores: np.ndarray, y: np.ndarray, folds: np.ndarray) -> State:
        """A blend for each fold, fitted on the other folds, and the held-out logits that the blends give.

        One more blend is fitted on all folds. It comes last, so that fold -1 (no fold) selects it.
        """
        numbers, prior = range(self._fold_count() + 1), self.learner.prior_weights(part("fold0", self.state))
        blends = np.array([_fit_blend(scores[:, folds != fold], y[folds != fold], prior) for fold in numbers])
        return {"pools": blends, "held out": _blend_by_fold(blends, scores, folds), "held out labels": y}

    def _fold_count(self) -> int:
        return int(self.state["folds"].max()) + 1

    def adapt(self, name: str, inputs: Any, rows: np.ndarray, y: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """Fit extra blends for data that lacks a source, and return their out-of-fold probabilities.

        `inputs` come from the training data without that source. A member that needs the source loses weight.
        """
        scores = self._scores(inputs, rows, folds)
        fitted = self._fit_blends(scores, _renumbered(y, self.state["present"]), folds)
        self.state |= {f"{key} without {name}": value for key, value in fitted.items()}
        return self.probabilities(fitted["held out"])

    def adapted(self, name: str) -> "CrossFitted":
        """This model with the blends that `adapt` fitted under `name`. An empty name means that nothing is missing."""
        if not name:
            return self
        model, suffix = copy(self), f" without {name}"
        fitted = {key.removesuffix(suffix): value for key, value in self.state.items() if key.endswith(suffix)}
        model.state, model.lacking = self.state | fitted, name
        return model

    def inputs(self, data: Dataset, rows: np.ndarray | None = None) -> Any:
        return self.learner.inputs(part("survey", self.state), data, rows)

    def folds(self, data: Dataset) -> np.ndarray:
        """Each row's fold, or -1."""
        return np.append(self.state["folds"], -1)[pd.Index(self.state["ids"]).get_indexer(data.users["id"])]

    def models_for(self, fold: int) -> list[State]:
        numbers = range(self._fold_count()) if fold < 0 else [fold]
        return [part(f"fold{number}", self.state) for number in numbers]

    def logits(self, scores: np.ndarray, fold: int) -> np.ndarray:
        """The logits of the classes that had labels, which are `state["present"]`."""
        return _blend(self.state["pools"][fold], scores)

    def _scores(
        self,
        inputs: Any,
        rows: np.ndarray,
        folds: np.ndarray,
        advance: Advance = no_progress,
        used: np.ndarray | None = None,
    ) -> np.ndarray:
        """Each model scores the rows of its own fold. A row without a fold gets the mean of all the models."""
        models = self.models_for(-1)
        shares = np.where(folds < 0, 1 / len(models), folds == np.c_[: len(models)])
        return self.learner.scores(models, inputs, rows, shares, advance, used)

    def logits_of(self, inputs: Any, rows: np.ndarray, folds: np.ndarray, advance: Advance = no_progress) -> np.ndarray:
        """Each row's logits, as if the row were in its entry of `folds`. Members with no weight are skipped."""
        blends = self.state["pools"]
        used = np.count_nonzero(blends[np.unique(folds), : -len(self.state["present"])], axis=0) > 0
        return _blend_by_fold(blends, self._scores(inputs, rows, folds, advance, used), folds)

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        """A column for each of the task's classes, including those that had no labels."""
        probabilities = np.zeros((len(logits), int(self.state["classes"])))
        probabilities[:, self.state["present"]] = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
        return probabilities

    def choose(self, probabilities: np.ndarray) -> np.ndarray:
        """Each row's class: the most probable, once each class has its weight. Older models have no weights."""
        return (probabilities * self.state.get("class weights", 1)).argmax(axis=1)

    def predict(self, data: Dataset, advance: Advance = no_progress) -> np.ndarray:
        """Probabilities that assume the labels' mix of classes."""
        return self.probabilities(self.logits_of(self.inputs(data), np.arange(len(data)), self.folds(data), advance))


def _class_weights(task: Task, train: np.ndarray) -> np.ndarray:
    """One over the square root of each class's labels, since a small class is seldom the most probable one.

    Without the root, small classes would be chosen too often. Nobody is called a bot who is more probably human.
    """
    if task.classes == list(FIXED_CLASSES["bot"]):
        return np.ones(len(task.classes))
    return np.maximum(np.bincount(task.y[train], minlength=len(task.classes)), splits.MIN_GROUPS_PER_CLASS) ** -0.5


def _renumbered(y: np.ndarray, present: np.ndarray) -> np.ndarray:
    return np.where(np.isin(y, present), np.searchsorted(present, y), -1)


def _blend(weights: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return np.tensordot(weights[: len(scores)], scores, 1) + weights[len(scores) :]


def _blend_by_fold(blends: np.ndarray, scores: np.ndarray, folds: np.ndarray) -> np.ndarray:
    logits = np.zeros(scores.shape[1:])
    for fold in np.unique(folds):
        logits[folds == fold] = _blend(blends[fold], scores[:, folds == fold])
    return logits


def _fit_blend(scores: np.ndarray, y: np.ndarray, prior: list[float]) -> np.ndarray:
    """Fit a weight of at least 0 for each member and a bias for each class, by log loss. This also calibrates.

    As in Platt scaling, the target for a class with n labels is (n + 1) / (n + classes), so that a few correct labels
    never give certainty. With many classes that smoothing would swamp the labels, so it is scaled down to what two
    classes would get from the same number of labels.
    """
    from scipy.optimize import minimize

    members, _, classes = scores.shape
    spread = (scores - scores.mean(axis=2, keepdims=True)).std(axis=(1, 2)) + 1e-6
    scores = scores / spread[:, None, None]
    labels, smoothing = np.bincount(y)[y, None], 1 if classes <= FEW_CLASSES else (2 / classes) ** 2
    targets = (np.eye(classes)[y] * labels + smoothing) / (labels + classes * smoothing)

    start = np.concatenate([prior, np.log(targets.mean(axis=0))])
    l1 = np.repeat([0, L1_PENALTY, 0], [1, members - 1, classes])
    below, above = (
        np.repeat([each, BIAS_PENALTY], [members, classes]) for each in (BELOW_PRIOR_PENALTY, ABOVE_PRIOR_PENALTY)
    )

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = _blend(weights, scores)
        logs = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        pull = np.where(weights < start, below, above) * (weights - start)
        error = np.exp(logs) - targets
        gradient = np.concatenate([np.tensordot(scores, error, 2), error.sum(axis=0)])
        return -(targets * logs).sum() + (l1 + pull / 2) @ (weights - start), gradient + l1 + pull

    bounds = [(0, None)] * members + [(None, None)] * classes
    weights = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    weights[:members] /= spread
    return weights
