"""Corrects probabilities for a collection whose mix of classes differs from the labels' (prior shift).

People label as many bots as humans, though bots are rare. Each class then needs a weight: how much more common it is
among the other accounts than among the labels (Saerens et al. 2002). Their EM algorithm fails here in two ways:

- EM trusts the probabilities, which are underconfident when labels are few, and then finds no bots at all. So we fit
  their sharpness along with the weights, on the labels and the other accounts at once (as in Qin 1999).
- EM takes any difference in scores for a difference in mix, but labelled accounts may just be harder or easier cases.
  So the odds of being labelled may also depend on the model's uncertainty, measured as entropy.

The result is one multinomial regression. An account with logits z is labelled c with odds p_c = softmax(sharpness * z
+ bias)_c, or is unlabelled with odds sum_c p_c * exp(weight_c + slope * entropy(z)).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analytics.dataset import Dataset, Task
from analytics.models.crossfit import CrossFitted
from cypher.schema import FIXED_CLASSES

MAX_COMPARED = 5000  # unlabelled accounts
SIGNIFICANCE = 0.01
# A class's mean probability among its own labels must exceed that among the other labels by this much. With a weaker
# model, a tiny difference between two sets of accounts would look like a huge difference in mix.
MIN_SEPARATION = 0.15
# The standard deviations of the priors: of the log of the sharpness, the biases, the weights' differences, the slope.
SHARPNESS_SD, BIAS_SD, WEIGHT_SD, SLOPE_SD = 0.5, 0.3, 2.0, 2.0


@dataclass(frozen=True)
class Shift:
    sharpness: float
    offsets: np.ndarray  # one for each class

    def logits(self, logits: np.ndarray) -> np.ndarray:
        return self.sharpness * logits + self.offsets


def record_labels(model: CrossFitted, data: Dataset, task: Task, train: np.ndarray) -> None:
    """Store in the model which labels were withheld from it, and whether most of the rest came from the queue."""
    queued = np.asarray(data.users.get(f"queued_{task.name}", np.zeros(len(data))), bool)[train]
    set_aside = data.ids[np.setdiff1d(task.labelled, train)]
    model.state |= {"set aside": set_aside, "mostly queued": np.array(queued.mean() >= 0.5)}


def unlabelled(model: CrossFitted, data: Dataset) -> np.ndarray:
    """The rows that a shift applies to. Labelled rows have the labels' mix, so they keep their held-out scores."""
    return (model.folds(data) < 0) & ~data.users["id"].isin(model.state.get("set aside", [])).to_numpy()


def never_correct(model: CrossFitted) -> None:
    """For a model whose training examples are not a sample of their classes, such as those from seed terms."""
    model.state["never corrected"] = np.array(True)


def find_shift(model: CrossFitted, classes: list[str], data: Dataset, inputs: Any, rows: np.ndarray) -> Shift | None:
    """The shift in mix from the model's labels to the unlabelled `rows`, or None if no correction is due.

    The queue picks accounts by their features and not by their class, so its labels teach the right odds whatever their
    mix. Older saved models have no held-out logits, and can't be corrected.
    """
    exempt = model.state.get("mostly queued") or model.state.get("never corrected")
    if exempt or "held out" not in model.state or not len(rows):
        return None
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:MAX_COMPARED])
    # Score each row with one fold's model, like a labelled account. The mean of five has another distribution.
    folds = np.arange(len(rows)) % len(model.models_for(-1))
    shift = estimate(model.state["held out"], model.state["held out labels"], model.logits_of(inputs, rows, folds))
    # In another collection all scores drift, which looks like a change of mix. So the only shift allowed there is
    # towards fewer bots, which is nearly always right and accuses nobody.
    same_collection = (model.folds(data) >= 0).sum() >= len(model.state["ids"]) / 2
    fewer_bots = shift and classes == list(FIXED_CLASSES["bot"]) and classes[shift.offsets.argmin()] == "bot"
    return shift if same_collection or fewer_bots else None


def estimate(held_out: np.ndarray, y: np.ndarray, others: np.ndarray) -> Shift | None:
    """The shift between the logits of labelled and of other accounts. None unless it is statistically significant."""
    from scipy.optimize import minimize
    from scipy.special import chdtrc, entr, log_softmax, logsumexp, softmax

    if _separation(softmax(held_out, axis=1), y) < MIN_SEPARATION:
        return None
    logits, classes = log_softmax(np.vstack([held_out, others]), axis=1), held_out.shape[1]
    entropy = entr(np.exp(logits)).sum(axis=1) / np.log(classes)
    entropy -= entropy.mean()
    known = np.eye(classes + 1)[np.concatenate([y, np.full(len(others), classes)])]
    labelled, other = known[:, :-1], known[:, -1]
    precision = np.repeat([SHARPNESS_SD, SLOPE_SD, np.inf, BIAS_SD, WEIGHT_SD], [1, 1, 1, classes, classes]) ** -2

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        (log_sharpness, slope, level), bias, weights = np.split(values, [3, 3 + classes])
        sharp = np.exp(log_sharpness) * logits
        logs = log_softmax(sharp + bias, axis=1)
        odds = logsumexp(logs + weights, axis=1) + slope * entropy + level
        error, shifted = softmax(np.c_[odds, 0 * odds], axis=1)[:, 0] - other, softmax(logs + weights, axis=1)
        by_logit = error[:, None] * (shifted - np.exp(logs)) + (1 - other)[:, None] * np.exp(logs) - labelled
        gradient = np.r_[(by_logit * sharp).sum(), error @ entropy, error.sum(), by_logit.sum(axis=0), error @ shifted]
        value = np.logaddexp(0, odds).sum() - other @ odds - (labelled * logs).sum()
        return value + precision @ values**2 / 2, gradient + precision * values

    start = np.r_[0, 0, np.log(len(others) / len(y)), np.zeros(2 * classes)]
    free = [(-3, 3), *[(None, None)] * (2 + classes)]
    same, shifted = (
        minimize(loss, start, jac=True, method="L-BFGS-B", bounds=free + [limits] * classes, options={"ftol": 1e-12})
        for limits in ((0, 0), (None, None))
    )
    if chdtrc(classes - 1, max(2 * (same.fun - shifted.fun), 0)) > SIGNIFICANCE:
        return None
    return Shift(float(np.exp(shifted.x[0])), shifted.x[3:].reshape(2, classes).sum(axis=0))


def _separation(probabilities: np.ndarray, y: np.ndarray) -> float:
    """Tjur's coefficient of discrimination, averaged over the classes."""
    classes = np.unique(y)
    if len(classes) < 2:
        return 0
    gaps = [probabilities[y == each, each].mean() - probabilities[y != each, each].mean() for each in classes]
    return float(np.mean(gaps))
