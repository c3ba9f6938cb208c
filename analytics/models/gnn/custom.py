"""A user's own PyG module as a model. It is trained as our networks are, and its arguments are filled by name."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Data, HeteroData
from torch_geometric.transforms import ToUndirected

from analytics.dataset import Dataset, Task
from analytics.evaluation.pyg import as_data, as_hetero_data
from analytics.models import Setup
from analytics.models.device import explaining_full_gpu
from analytics.models.gnn import features
from analytics.models.gnn.batches import FAN_OUT, FULL_BATCH_BYTES, SEEDS_PER_BATCH, Batch, is_full, seed_batches
from analytics.models.gnn.loader import NeighborLoader
from analytics.models.gnn.networks import WIDTH
from analytics.models.gnn.trainer import SAVE_MEMORY, train_network
from cypher.errors import FlocklensError

BYTES_PER_EDGE = 4 * WIDTH * 4  # PyG's layers keep a few float32 messages for each edge
# PyG's name for each size, and the other common names for it.
SIZES = {
    "in_channels": r"(in|input)_(channels|features|feats|dim|size)|(num_|n_)?(node_)?(features|feats)",
    "out_channels": r"(out|output)_(channels|features|feats|dim|size)|(num_|n_)?classes",
    "num_relations": r"(num_|n_)?(relations|edge_types)",
}


def _parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """The parameters that can be given by name, under PyG's names."""
    return {
        next((size for size, names in SIZES.items() if re.fullmatch(names, name)), name): parameter
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


def _arguments(function: Callable[..., Any], offered: Mapping[str, Any]) -> dict[str, Any]:
    parameters = _parameters(function)
    if unknown := [name for name, each in parameters.items() if each.default is each.empty and name not in offered]:
        raise FlocklensError(
            f"{getattr(function, '__qualname__', function)} needs the argument {unknown[0]}, and Flocklens can fill "
            f"only {', '.join(offered)}. Rename it, or give it a default."
        )
    return {each.name: offered[name] for name, each in parameters.items() if name in offered}


class _Adapter(nn.Module):
    """Calls a module with the parts of a graph that its `forward` names, and returns the users' logits."""

    def __init__(self, module: nn.Module, classes: int) -> None:
        super().__init__()
        self.module, self._classes = module, classes

    def forward(self, graph: Data | HeteroData) -> Tensor:
        if isinstance(graph, HeteroData):
            users, parts = graph["user"].num_nodes, {"x": graph.x_dict, "edge_index": graph.edge_index_dict}
            parts |= {f"{name}_dict": part for name, part in parts.items()}
        else:
            users = graph.num_nodes
            parts = {name: graph[name] for name in ("x", "edge_index", "edge_type", "edge_weight")}
        logits = self.module(**_arguments(self.module.forward, parts | {"data": graph}))
        logits = logits.get("user") if isinstance(logits, Mapping) else logits
        found = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
        if not isinstance(logits, Tensor) or found != (users, self._classes):
            raise FlocklensError(
                f"{type(self.module).__name__} must return logits with a row for each account and a column for each "
                f"class, which is {users, self._classes} here. It returned {found}."
            )
        return logits


class _Graph:
    """A graph in one batch, or in sampled ones. It has the methods of `FullBatch` and `Sampled`."""

    def __init__(self, graph: Data | HeteroData, setup: Setup) -> None:
        self._graph, self._device, self._loader = graph, setup.device, None
        if not is_full(setup.batches, graph.num_edges * BYTES_PER_EDGE < FULL_BATCH_BYTES):
            is_hetero = isinstance(graph, HeteroData)
            limits = [max(2, total // len(graph.edge_stores)) for total in FAN_OUT[::-1]]
            self._loader = NeighborLoader(graph, limits, "user" if is_hetero else None)

    @cached_property
    def _whole(self) -> Data | HeteroData:
        return self._graph.to(self._device)

    def _around(self, seeds: np.ndarray, random: np.random.Generator) -> tuple[Data | HeteroData, Any]:
        """The graph that scores `seeds`, and their rows in it."""
        if self._loader is None:
            return self._whole, seeds
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(random.integers(2**62)))
            return self._loader(seeds.tolist()).to(self._device), np.arange(len(seeds))

    def batches(self, seeds: np.ndarray, random: np.random.Generator) -> Iterator[Batch]:
        for around, own, sampling in [(seeds, seeds, random)] if self._loader is None else seed_batches(seeds, random):
            graph, places = self._around(around, sampling)
            yield (graph,), places[: len(own)], own

    def logits(self, network: nn.Module, rows: np.ndarray) -> Tensor:
        random, count = np.random.default_rng(0), 1 if self._loader is None else -(-len(rows) // SEEDS_PER_BATCH)
        found = (self._around(part, random) for part in np.array_split(rows, count))
        return torch.cat([network(graph)[places] for graph, places in found])


class CustomGnn:
    """`given` is a module, whose parameters are reset for each fit, or a class or function that makes one."""

    def __init__(self, given: nn.Module | Callable[..., nn.Module], setup: Setup) -> None:
        self._given, self._setup = given, setup

    def _copy(self) -> nn.Module:
        module: Any = deepcopy(self._given)
        for layer in reversed(list(module.modules())):  # a layer's own rule overrides those of its parts
            if hasattr(layer, "reset_parameters"):
                layer.reset_parameters()
        return module

    @explaining_full_gpu(*SAVE_MEMORY)
    def fit(self, data: Dataset, task: Task, train: np.ndarray, val: np.ndarray) -> None:
        make: Callable[..., Any] = self._copy if isinstance(self._given, nn.Module) else self._given
        wanted, self._is_hetero = _parameters(make), False
        # A module that is not told its width was made for the export's.
        self._feature_state = features.fit(data, with_targets="in_channels" in wanted)
        width = features.NodeFeatures(self._feature_state, data).width
        offered = {"in_channels": width, "out_channels": len(task.classes), "num_relations": len(data.relations) or 1}
        if "metadata" in wanted:
            self._is_hetero = True
            offered |= {"in_channels": -1, "metadata": self._graph(data).metadata()}  # -1 is PyG's "infer it"
        torch.manual_seed(self._setup.seed)
        module = make(**_arguments(make, offered))
        if not isinstance(module, nn.Module):
            raise FlocklensError(f"{self._given!r} made a {type(module).__name__}, which is not a PyTorch module.")
        self._is_hetero |= "x_dict" in _parameters(module.forward)
        graph = _Graph(self._graph(data), self._setup)
        self._network = _Adapter(module, len(task.classes)).to(self._setup.device)
        with torch.no_grad():  # lazy layers make their parameters on the first call
            graph.logits(self._network.eval(), train[:1])
        train_network(self._network, graph, task, train, val, self._setup)

    def _graph(self, data: Dataset) -> Data | HeteroData:
        """The graph has no labels, so that a module can't read the test set's."""
        unlabelled = replace(data, manifest=replace(data.manifest, tasks={}))
        if self._is_hetero:  # without reversed edges, nothing would reach a user from its tweets
            return ToUndirected(merge=False)(as_hetero_data(unlabelled))
        return as_data(replace(unlabelled, x=features.NodeFeatures(self._feature_state, data)[:]))

    @explaining_full_gpu(*SAVE_MEMORY)
    @torch.no_grad()
    def predict(self, data: Dataset) -> np.ndarray:
        logits = _Graph(self._graph(data), self._setup).logits(self._network.eval(), np.arange(len(data)))
        return logits.softmax(dim=1).cpu().numpy()
