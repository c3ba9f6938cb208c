"""Models. Each has the same small surface, so that splits, scores and reports are written once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any, Protocol

import numpy as np

from analytics.dataset import Dataset, Task
from cypher.errors import FlocklensError
from cypher.output.progress import Advance

# What a model has learnt: named arrays of numbers or text, which can be saved and loaded without running any code.
State = dict[str, np.ndarray]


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

    def survey(self, data: Dataset) -> State:
        """Learn what can be learnt without labels."""

    def inputs(self, survey: State, data: Dataset) -> Any: ...

    def fit(self, inputs: Any, task: Task, train: np.ndarray) -> State: ...

    def scores(
        self, states: list[State], inputs: Any, rows: np.ndarray, shares: np.ndarray, advance: Advance
    ) -> np.ndarray:
        """Members x rows x classes. A greater score speaks for its class.

        It is the mean over `states`, weighted by `shares`, which is states x rows. It advances by the number of rows.
        """


def nest(name: object, state: State) -> State:
    return {f"{name}/{key}": value for key, value in state.items()}


def part(name: object, state: State) -> State:
    return {key.removeprefix(f"{name}/"): value for key, value in state.items() if key.startswith(f"{name}/")}


def _classic(name: str, setup: Setup) -> Model:
    from analytics.models.classic import Classic

    return Classic(name, setup)


def _gnn(name: str, setup: Setup) -> Model:
    from analytics.models.gnn.trainer import Gnn

    return Gnn(name, setup)


def _cross_fitted(name: str, setup: Setup) -> Model:
    from analytics.models.crossfit import CrossFitted

    return CrossFitted(name, setup)


def _twibot(module: str, name: str, setup: Setup) -> Model:
    return getattr(import_module(f"analytics.models.twibot.{module}"), name.title())(setup)


_TWIBOT = {
    "lee": "tabular",
    "yang": "tabular",
    "kudugunta": "recurrent",
    "wei": "recurrent",
    "miller": "tabular",
    "cresci": "dna",
    "alhosseini": "tabular",
}
GNNS = ("gcn", "gat", "hgt", "shgn", "botrgcn", "rgt", "pmigcn")
MODELS: dict[str, Callable[[Setup], Model]] = {
    **{name: partial(_classic, name) for name in ("adaboost", "tree", "forest", "svm")},
    **{name: partial(_gnn, name) for name in GNNS},
    "default": partial(_cross_fitted, "default"),
    **{name: partial(_twibot, module, name) for name, module in _TWIBOT.items()},
}
SETS = {"mgtab": list(MODELS)[:10], "twibot20": list(_TWIBOT), "all": list(MODELS)}


def expand(names: Iterable[str]) -> list[str]:
    """The models that these names of models and of sets stand for, once each."""
    return list(dict.fromkeys(each for name in names for each in SETS.get(name, [name])))


def make_learner(name: str, setup: Setup) -> Learner:
    if name == "default":
        from analytics.models.default import DefaultLearner

        return DefaultLearner(setup)
    if name in GNNS:
        from analytics.models.gnn.trainer import GnnLearner

        return GnnLearner(name, setup)
    raise FlocklensError(f"{name!r} is no model that can be saved. Choose among default, {', '.join(GNNS)}.")
