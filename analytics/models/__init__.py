"""Models. Each has the same small surface, so that splits, scores and reports are written once."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from analytics.dataset import Dataset, Task
from cypher.errors import FlocklensError
from cypher.output.progress import Advance

# What a model has learnt: named arrays of numbers or text, which can be saved and loaded without running any code.
State = dict[str, np.ndarray]
FEW_CLASSES = 10  # with more, the default model keeps to members whose work grows no faster than the classes


@dataclass(frozen=True)
class Setup:
    seed: int = 0
    device: str = "cpu"
    patience: int = 30  # a GNN stops after this many steps without a better validation loss
    batches: str = "auto"  # or full, sampled


class Model(Protocol):
    def fit(self, data: Dataset, task: Task, train: np.ndarray, val: np.ndarray) -> None:
        """Learn from the rows `train`, and select on `val`, which may be empty. `task.y` has no other labels."""

    def predict(self, data: Dataset) -> np.ndarray:
        """Each row's probability of each class."""


class Learner(Protocol):
    """What `CrossFitted` fits once a fold. Its work that needs no labels is done once for all folds."""

    knows_accounts: bool  # by their ids, so that it does worse among strangers

    def fit_features(self, data: Dataset) -> State:
        """Learn what can be learnt without labels."""

    def inputs(self, feature_state: State, data: Dataset, rows: np.ndarray | None = None) -> Any:
        """What it needs to fit or score these `rows`, or else all."""

    def fit(self, inputs: Any, task: Task, train: np.ndarray) -> State: ...

    def scores(
        self,
        states: list[State],
        inputs: Any,
        rows: np.ndarray,
        shares: np.ndarray,
        advance: Advance,
        used: np.ndarray | None = None,
    ) -> np.ndarray:
        """Members x rows x classes. A greater score speaks for its class.

        It is the mean over `states`, weighted by `shares`, which is states x rows. It advances by the number of rows.
        A member that is not `used` may score 0.
        """


def nest(name: object, state: State) -> State:
    return {f"{name}/{key}": value for key, value in state.items()}


def part(name: object, state: State) -> State:
    return {key.removeprefix(f"{name}/"): value for key, value in state.items() if key.startswith(f"{name}/")}


def device_for(model: str, device: str) -> str:
    """The default model runs on the CPU. So for it, torch is imported only to check a device that was named."""
    if model == "default" and device in ("auto", "cpu"):
        return "cpu"
    from analytics.models.device import choose_device

    return str(choose_device(device))


def make_learner(name: str, setup: Setup) -> Learner:
    """The imports wait, since the default model needs no torch."""
    if name == "default":
        from analytics.models.default import DefaultLearner

        return DefaultLearner(setup)
    from analytics.models.gnn.networks import NETWORKS
    from analytics.models.gnn.trainer import GnnLearner

    if name not in NETWORKS:
        raise FlocklensError(f"{name!r} is no model that can be saved. Choose among default, {', '.join(NETWORKS)}.")
    return GnnLearner(name, setup)
