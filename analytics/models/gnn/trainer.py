"""Full-batch training of a network with Adam, as MGTAB's appendix A.4 describes it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from analytics import splits
from analytics.dataset import Dataset, Task
from analytics.device import explaining_full_gpu
from analytics.models import Setup, State
from analytics.models.gnn.networks import NETWORKS, Network
from analytics.models.gnn.sparse import Edges

EPOCHS = 300
LEARNING_RATE = 5e-3
WEIGHT_DECAY = 5e-4


@dataclass(frozen=True)
class Inputs:
    x: Tensor
    relations: int
    prepared: Any


class GnnLearner:
    def __init__(self, name: str, setup: Setup) -> None:
        self._network, self._seed, self._device = NETWORKS[name], setup.seed, torch.device(setup.device)
        self._patience = setup.patience

    def survey(self, data: Dataset) -> State:
        return {}

    @explaining_full_gpu()
    def inputs(self, survey: State, data: Dataset) -> Inputs:
        relations = max(len(data.relations), 1)  # layers need one, even if it is empty
        source, target = data.edge_index
        edges = Edges(source, target, data.edge_type, data.edge_weight, len(data), len(data), relations, self._device)
        prepared = self._network(data.x.shape[1], relations, 1).prepare(edges)
        return Inputs(torch.from_numpy(data.x).to(self._device), relations, prepared)

    def _new(self, inputs: Inputs, classes: int) -> Network:
        return self._network(inputs.x.shape[1], inputs.relations, classes).to(self._device)

    @explaining_full_gpu()
    def fit(self, inputs: Inputs, task: Task, train: np.ndarray, val: np.ndarray | None = None) -> State:
        """The weights of the epoch with the least loss on `val`, which is a fifth of `train` if none is given."""
        if val is None or not len(val):
            train, val = splits.deal(task, train, [80, 20], self._seed)
        judged = val if len(val) else train
        torch.manual_seed(self._seed)
        network, y = self._new(inputs, len(task.classes)), torch.from_numpy(task.y).to(self._device)
        optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)
        best_loss, best_epoch = np.inf, 0
        best: State = {}
        for epoch in range(EPOCHS):
            optimiser.zero_grad()
            functional.cross_entropy(network.train()(inputs.x, inputs.prepared)[train], y[train]).backward()
            optimiser.step()
            with torch.no_grad():
                loss = functional.cross_entropy(network.eval()(inputs.x, inputs.prepared)[judged], y[judged]).item()
            if loss < best_loss - 1e-4 or not best:
                best_loss, best_epoch = loss, epoch
                best = {name: value.cpu().numpy().copy() for name, value in network.state_dict().items()}
            elif epoch - best_epoch >= self._patience:
                break
        return best

    @explaining_full_gpu()
    @torch.no_grad()
    def scores(self, state: State, inputs: Inputs, rows: np.ndarray) -> np.ndarray:
        network = self._new(inputs, len(state["head.2.bias"]))
        network.load_state_dict({name: torch.from_numpy(value) for name, value in state.items()})
        return network.eval()(inputs.x, inputs.prepared).log_softmax(dim=1).cpu().numpy()[None, rows]


class Gnn:
    """One network on one split, as the paper trains it."""

    def __init__(self, name: str, setup: Setup) -> None:
        self._learner = GnnLearner(name, setup)

    def fit(self, data: Dataset, task: Task, train: np.ndarray, val: np.ndarray) -> None:
        self._state = self._learner.fit(self._learner.inputs({}, data), task, train, val)

    def predict(self, data: Dataset) -> np.ndarray:
        return np.exp(self._learner.scores(self._state, self._learner.inputs({}, data), np.arange(len(data)))[0])
