"""Scores of predictions against held-out labels. All are fractions."""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from analytics.dataset import Task
from analytics.evaluation.scores import CalibrationBin, ClassScores, Scores

CALIBRATION_BINS = 10


class Trial(NamedTuple):
    """Held-out rows, a model's probabilities for them, and its choice of classes if that is not the most probable."""

    rows: np.ndarray
    probabilities: np.ndarray
    chosen: np.ndarray | None = None

    @property
    def predicted(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1) if self.chosen is None else self.chosen

    @property
    def confidence(self) -> np.ndarray:
        return self.probabilities[np.arange(len(self.rows)), self.predicted]

    def take(self, at: np.ndarray) -> "Trial":
        return Trial(self.rows[at], self.probabilities[at], self.predicted[at])


def wilson_interval(share: float, count: float) -> list[float]:
    """Wilson's 95% interval, which keeps its coverage when the share is near 0 or 1."""
    z2 = NormalDist().inv_cdf(0.975) ** 2
    middle = (share + z2 / (2 * count)) / (1 + z2 / count)
    half = np.sqrt(z2 * (share * (1 - share) / count + z2 / (4 * count**2))) / (1 + z2 / count)
    return [max(float(middle - half), 0.0), min(float(middle + half), 1.0)]


def calibration(confidence: np.ndarray, right: np.ndarray) -> list[CalibrationBin]:
    """The size, mean confidence and accuracy of each bin of confidence. Empty bins are left out."""
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return [
        CalibrationBin(int(in_bin.sum()), float(confidence[in_bin].mean()), float(right[in_bin].mean()))
        for in_bin in (bins == number for number in np.unique(bins))
    ]


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy (the expected calibration error)."""
    bins = calibration(confidence, right)
    return sum(each.accounts * abs(each.confidence - each.accuracy) for each in bins) / len(right)


def macro_f1(y: np.ndarray, predicted: np.ndarray) -> float:
    """The mean F1 of the classes that are labelled or predicted."""
    sizes = np.bincount(np.concatenate([y, predicted]))
    right = np.bincount(y[y == predicted], minlength=len(sizes))
    return float(np.mean(2 * right[sizes > 0] / sizes[sizes > 0]))


def _scores(y: np.ndarray, trial: Trial, f1_class: int | None) -> dict[str, float]:
    from sklearn import metrics

    probabilities, predicted, present = trial.probabilities, trial.predicted, np.unique(y)
    areas = [metrics.roc_auc_score(y == number, probabilities[:, number]) for number in present if len(present) > 1]
    macro = macro_f1(y, predicted)
    return {
        "accuracy": float((predicted == y).mean()),
        "macro_f1": macro,
        "f1": macro if f1_class is None else metrics.f1_score(y == f1_class, predicted == f1_class, zero_division=0),
        "mcc": metrics.matthews_corrcoef(y, predicted) if areas else 0.0,
        "auc": float(np.mean(areas)) if areas else 0.5,
        "calibration_error": calibration_error(trial.confidence, predicted == y),
    }


def summarise(task: Task, trials: list[Trial], f1_class: str | None = None, pooled: bool = False) -> Scores:
    """The mean and sample standard deviation of each score over `trials`, an interval, and each class's scores.

    `f1` is the F1 of `f1_class`, or else macro-F1. The interval counts each tested group once, however many accounts it
    has and however often it was tested. `pooled` trials are the folds of one run, and are scored together.
    """
    number = task.classes.index(f1_class) if f1_class else None
    parts = ((trial.rows, trial.probabilities, trial.predicted) for trial in trials)
    rows, probabilities, predicted = map(np.concatenate, zip(*parts, strict=True))
    trials = [Trial(rows, probabilities, predicted)] if pooled else trials
    runs = [_scores(task.y[trial.rows], trial, number) for trial in trials]
    summary: dict[str, Any] = {}
    for name in runs[0]:
        values = [run[name] for run in runs]
        spread = float(np.std(values, ddof=1)) if len(values) > 1 else None
        summary |= {name: float(np.mean(values)), f"{name}_std": spread}
    size = len(task.classes)
    confusion = np.bincount(task.y[rows] * size + predicted, minlength=size**2).reshape(size, size)
    return Scores(
        **summary,
        f1_of=f1_class or "macro",
        accuracy_interval=wilson_interval(summary["accuracy"], len(set(task.groups[rows]))),
        tested=len(set(rows)),
        per_class={
            name: ClassScores(_share(confusion[at, at], confusion[:, at]), _share(confusion[at, at], confusion[at]))
            for at, name in enumerate(task.classes)
            if confusion[at].any() or confusion[:, at].any()
        },
        confusion=confusion.tolist(),
    )


def _share(count: int, among: np.ndarray) -> float | None:
    return float(count / among.sum()) if among.any() else None
