"""Models. All have the same small interface, so that splits, scores and reports are written once."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from analytics.dataset import Dataset, Task
from cypher.errors import FlocklensError
from cypher.output.progress import Advance

# What a model has learnt: named arrays of numbers or text, which can be saved and loaded without running any code.
State = dict[str, np.ndarray]
FEW_CLASSES = 10  # with more, the default model uses only members whose cost is linear in the classes


@dataclass(frozen=True)
class Setup:
    seed: int = 0
    device: str = "cpu"
    patience: int = 30  # a GNN stops after this many steps without a better validation loss
    batches: str = "auto"  # or full, sampled


class Model(Protocol):
    def fit(self, data: Dataset, task: Task, train: np.ndarray, val: np.ndarray) -> None:
        """Learn from the rows `train`, and tune on `val`, which may be empty. `task.y` has no other labels."""

    def predict(self, data: Dataset) -> np.ndarray:
        """Each row's probability of each class."""


class Learner(Protocol):
    """What `CrossFitted` fits for each fold. The steps that need no labels run once for all folds."""

    knows_accounts: bool  # whether it learns from accounts' ids, and so does worse in another collection

    def fit_features(self, data: Dataset) -> State:
        """Fit the parts that need no labels."""

    def inputs(self, feature_state: State, data: Dataset, rows: np.ndarray | None = None) -> Any:
        """The inputs for fitting or scoring `rows`, or all rows."""

    def fit(self, inputs: Any, task: Task, train: np.ndarray) -> State: ...

    def prior_weights(self, state: State) -> list[float]:
        """The weight that each member gets in the blend until the labels speak against it."""

    def scores(
        self,
        states: list[State],
        inputs: Any,
        rows: np.ndarray,
        shares: np.ndarray,
        advance: Advance,
        used: np.ndarray | None = None,
    ) -> np.ndarray:
        """An array of members x rows x classes, in which a higher score favours its class.

        The scores are the mean over `states`, weighted by `shares` (states x rows). `advance` counts rows. A member
        that is not `used` may score 0.
        """


def class_shares(y: np.ndarray, classes: int) -> np.ndarray:
    return np.bincount(y, minlength=classes) / len(y)


def nest(name: object, state: State) -> State:
    return {f"{name}/{key}": value for key, value in state.items()}


def part(name: object, state: State) -> State:
    return {key.removeprefix(f"{name}/"): value for key, value in state.items() if key.startswith(f"{name}/")}


def device_for(model: str, device: str) -> str:
    """The default model runs on the CPU, so it imports torch only to check a device that the user named."""
    if model == "default" and device in ("auto", "cpu"):
        return "cpu"
    from analytics.models.device import choose_device

    return str(choose_device(device))


def make_learner(name: str, setup: Setup) -> Learner:
    """The imports are lazy, since the default model needs no torch."""
    if name == "default":
        from analytics.models.default import DefaultLearner

        return DefaultLearner(setup)
    from analytics.models.gnn.networks import NETWORKS
    from analytics.models.gnn.trainer import GnnLearner

    if name not in NETWORKS:
        raise FlocklensError(f"{name!r} is not a model that can be saved. Choose among default, {', '.join(NETWORKS)}.")
    return GnnLearner(name, setup)
