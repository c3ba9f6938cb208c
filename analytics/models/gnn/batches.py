"""The two ways of running a network: on the whole graph at once, or on sampled neighbourhoods."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from analytics.models import ranks
from analytics.models.gnn.features import NodeFeatures
from analytics.models.gnn.networks import WIDTH, Network
from analytics.models.gnn.sampling import Neighbourhoods
from analytics.models.gnn.sparse import Edges
from cypher.errors import FlocklensError, Option

FULL_BATCH_BYTES = 4 * 2**30
SEEDS_PER_BATCH = 256  # over all ranks; a seed is a labelled node whose neighbourhood is sampled
FAN_OUT = (20, 40)  # neighbours of a node in the first layer and in the second, shared among the relations
EDGES_AT_ONCE = 400_000
NODES_AT_ONCE = 20_000
# The peak memory of the largest network in benchmarks/training.py: 40 float32 copies of a layer for each relation.
BYTES_PER_NODE_AND_RELATION, BYTES_PER_EDGE = WIDTH * 4 * 40, 300
MAX_SAMPLED_SHARE = 0.02  # fewer rows than this share of the nodes are scored from samples

# A network's arguments, the rows of its output that are seeds, and the seeds.
Batch = tuple[tuple[Any, ...], Any, np.ndarray]


def fits_at_once(edges: Edges) -> bool:
    node_bytes = edges.targets * edges.relations * BYTES_PER_NODE_AND_RELATION
    return node_bytes + len(edges.source) * BYTES_PER_EDGE < FULL_BATCH_BYTES


def is_full(batches: str, fits: bool) -> bool:
    """Whether to train on the whole graph at once, given the user's choice and whether the graph fits in memory."""
    if batches not in ("auto", "full", "sampled") or (batches == "full" and ranks.count() > 1):
        raise FlocklensError(Option("batches"), " takes auto, full or sampled. With torchrun, full is not allowed.")
    return batches == "full" or (batches == "auto" and ranks.count() == 1 and fits)


def seed_batches(
    seeds: np.ndarray, random: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray, np.random.Generator]]:
    """For each step: the nodes to sample around, this rank's seeds, and the generator to sample with.

    All ranks must take the same steps, so a rank without seeds samples around another rank's.
    """
    for batch in np.array_split(random.permutation(seeds), -(-len(seeds) // SEEDS_PER_BATCH)):
        own = batch[ranks.rank() :: ranks.count()]
        yield own if len(own) else batch[:1], own, np.random.default_rng([int(random.integers(2**32)), ranks.rank()])


class FullBatch:
    def __init__(self, x: np.ndarray | NodeFeatures, edges: Edges, network: Network) -> None:
        wide = {name: getattr(edges, name).astype(np.int64) for name in ("source", "target", "type")}
        self._arguments = (torch.from_numpy(x[:]).to(edges.device), network.prepare(replace(edges, **wide)))

    def batches(self, seeds: np.ndarray, random: np.random.Generator) -> Iterator[Batch]:
        yield self._arguments, seeds, seeds

    def logits(self, network: Network, rows: np.ndarray) -> Tensor:
        return network(*self._arguments)[rows]


class Sampled:
    """Only the rows of `x` that a batch needs are read, so it may be memory-mapped."""

    def __init__(self, x: np.ndarray | NodeFeatures, edges: Edges, network: Network) -> None:
        self._x, self._device, self._network = x, edges.device, network
        edges = network.directed(edges)
        self._graph = Neighbourhoods(edges)
        self._fan_out = [max(2, total // edges.relations) for total in FAN_OUT]

    def _block(self, targets: np.ndarray, *sampling: Any) -> tuple[np.ndarray, Any]:
        sources, edges = self._graph.around(targets, *sampling)
        return sources, self._network.prepare_part(edges, self._graph.degree[sources])

    def _arguments(self, seeds: np.ndarray, random: np.random.Generator) -> tuple[Any, ...]:
        near, second = self._block(seeds, self._fan_out[1], random)
        far, first = self._block(near, self._fan_out[0], random)
        return torch.from_numpy(self._x[far]).to(self._device), first, (second, len(near), len(seeds))

    def batches(self, seeds: np.ndarray, random: np.random.Generator) -> Iterator[Batch]:
        for around, own, sampling in seed_batches(seeds, random):
            yield self._arguments(around, sampling), slice(len(own)), own

    def logits(self, network: Network, rows: np.ndarray) -> Tensor:
        """Layer by layer over all edges. A few rows, as calibration asks for, are scored from samples instead."""
        if len(rows) < MAX_SAMPLED_SHARE * len(self._x):
            random, parts = np.random.default_rng(0), np.array_split(rows, -(-len(rows) // SEEDS_PER_BATCH))
            return torch.cat([network(*self._arguments(part, random)) for part in parts])
        embedded, hidden = torch.empty(2, len(self._x), WIDTH)
        logits = torch.zeros(len(self._x), network.classes)
        for nodes in (slice(start, start + NODES_AT_ONCE) for start in range(0, len(self._x), NODES_AT_ONCE)):
            x = torch.from_numpy(self._x[nodes]).to(self._device)
            embedded[nodes] = network.embedded(x).cpu()
            if network.shortcut:
                logits[nodes] = network.shortcut(x).cpu()
        for targets in self._graph.in_parts(EDGES_AT_ONCE):
            sources, block = self._block(targets)
            hidden[targets] = network.hidden(embedded[sources].to(self._device), len(targets), block).cpu()
        for targets in self._graph.in_parts(EDGES_AT_ONCE):
            sources, block = self._block(targets)
            earlier = embedded[sources].to(self._device) if network.reads_embedded else None
            logits[targets] += network.output(hidden[sources].to(self._device), len(targets), block, earlier).cpu()
        return logits[rows]
