"""Trains a network with Adam, as MGTAB's appendix A.4 describes it."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, distributed
from torch.nn import functional
from torch.nn.parallel import DistributedDataParallel

from analytics.dataset import Dataset, Task
from analytics.evaluation import splits
from analytics.models import Setup, State, ranks
from analytics.models.device import explaining_full_gpu
from analytics.models.gnn import features
from analytics.models.gnn.batches import Batch, FullBatch, Sampled, fits_at_once, is_full
from analytics.models.gnn.networks import NETWORKS, Network
from analytics.models.gnn.sparse import Edges
from cypher.errors import Option
from cypher.output.progress import Advance

EPOCHS = 300
LEARNING_RATE = 5e-3
WEIGHT_DECAY = 5e-4
MIN_PATIENCE = 4  # epochs
MIN_IMPROVEMENT = 1e-4  # of the validation loss
SAVE_MEMORY = (" Or use ", Option("batches", "sampled"), ", or fewer ", Option("relations"), ".")


@dataclass(frozen=True)
class Inputs:
    x: features.NodeFeatures
    relations: int
    graph: FullBatch | Sampled


class Batched(Protocol):
    def batches(self, seeds: np.ndarray, random: np.random.Generator) -> Iterator[Batch]: ...


def train_network(
    network: torch.nn.Module, graph: Batched, task: Task, train: np.ndarray, val: np.ndarray | None, setup: Setup
) -> None:
    """Leaves the weights of the epoch with the lowest loss on `val`. Without `val`, a fifth of `train` is held out."""
    if val is None or not len(val):
        train, val = splits.deal(task, train, [80, 20], setup.seed)
    validation, random = val if len(val) else train, np.random.default_rng(setup.seed)
    y = torch.from_numpy(task.y).to(setup.device)
    is_distributed = distributed.is_available() and distributed.is_initialized()
    shared = DistributedDataParallel(network, find_unused_parameters=True) if is_distributed else network
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)

    def loss_of(model: torch.nn.Module, batch: Batch) -> Tensor:
        """The loss summed over the batch's seeds. Their neighbours only pass messages."""
        arguments, places, seeds = batch
        return functional.cross_entropy(model(*arguments)[places], y[seeds], reduction="sum")

    best_loss, best_epoch, best = np.inf, 0, None
    for epoch in range(EPOCHS):
        steps = 0
        for batch in graph.batches(train, random):
            optimiser.zero_grad()
            (loss_of(shared.train(), batch) / max(len(batch[2]), 1)).backward()
            optimiser.step()
            steps += 1
        with torch.no_grad():  # on the same sample at each epoch
            batches = graph.batches(validation, np.random.default_rng(0))
            loss = ranks.total(torch.stack([loss_of(network.eval(), each) for each in batches]).sum())
            loss /= len(validation)
        if loss < best_loss - MIN_IMPROVEMENT or best is None:
            best_loss, best_epoch, best = loss, epoch, deepcopy(network.state_dict())
        elif epoch - best_epoch >= min(setup.patience, max(setup.patience / steps, MIN_PATIENCE)):
            break
    assert best is not None
    network.load_state_dict(best)


class GnnLearner:
    knows_accounts = False

    def __init__(self, name: str, setup: Setup) -> None:
        self._network, self._setup, self._device = NETWORKS[name], setup, torch.device(setup.device)

    def fit_features(self, data: Dataset) -> State:
        state = features.fit(data)
        self.knows_accounts = features.has_targets(state)
        return state

    @explaining_full_gpu(*SAVE_MEMORY)
    def inputs(self, feature_state: State, data: Dataset, rows: np.ndarray | None = None) -> Inputs:
        relations = max(len(data.relations), 1)  # layers need one, even if it is empty
        source, target = data.edge_index
        edges = Edges(source, target, data.edge_type, data.edge_weight, len(data), len(data), relations, self._device)
        x = features.NodeFeatures(feature_state, data)
        graph = FullBatch if is_full(self._setup.batches, fits_at_once(edges)) else Sampled
        return Inputs(x, relations, graph(x, edges, self._network(x.width, relations, 1)))

    def _new(self, inputs: Inputs, classes: int) -> Network:
        network = self._network(inputs.x.width, inputs.relations, classes, shortcut_columns=inputs.x.shortcut_columns)
        return network.to(self._device)

    @explaining_full_gpu(*SAVE_MEMORY)
    def fit(self, inputs: Inputs, task: Task, train: np.ndarray, val: np.ndarray | None = None) -> State:
        torch.manual_seed(self._setup.seed)
        network = self._new(inputs, len(task.classes))
        train_network(network, inputs.graph, task, train, val, self._setup)
        return {name: value.cpu().numpy() for name, value in network.state_dict().items()}

    @explaining_full_gpu(*SAVE_MEMORY)
    @torch.no_grad()
    def log_probabilities(self, state: State, inputs: Inputs, rows: np.ndarray) -> np.ndarray:
        network = self._new(inputs, len(state["head.2.bias"]))
        network.load_state_dict({name: torch.from_numpy(value) for name, value in state.items()})
        return inputs.graph.logits(network.eval(), rows).log_softmax(dim=1).cpu().numpy()

    def prior_weights(self, state: State) -> list[float]:
        return [0]

    def scores(
        self,
        states: list[State],
        inputs: Inputs,
        rows: np.ndarray,
        shares: np.ndarray,
        advance: Advance,
        used: np.ndarray | None = None,
    ) -> np.ndarray:
        scores = np.zeros((len(rows), len(states[0]["head.2.bias"])))
        for state, share in zip(states, shares, strict=True):
            if len(at := np.flatnonzero(share)):
                scores[at] += self.log_probabilities(state, inputs, rows[at]) * share[at, None]
            advance(len(rows) / len(states))
        return scores[None]


class Gnn:
    """One network on one split, as the paper trains it."""

    def __init__(self, name: str, setup: Setup) -> None:
        self._learner = GnnLearner(name, setup)

    def fit(self, data: Dataset, task: Task, train: np.ndarray, val: np.ndarray) -> None:
        self._feature_state = self._learner.fit_features(data)
        self._state = self._learner.fit(self._learner.inputs(self._feature_state, data), task, train, val)

    def predict(self, data: Dataset) -> np.ndarray:
        inputs = self._learner.inputs(self._feature_state, data)
        return np.exp(self._learner.log_probabilities(self._state, inputs, np.arange(len(data))))
