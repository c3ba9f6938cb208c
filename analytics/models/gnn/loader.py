"""Our sampler behind PyG's own loader, for a user's model. PyG's sampler needs wheels that PyPI lacks."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch_geometric.data import Data, HeteroData
from torch_geometric.loader import NodeLoader
from torch_geometric.sampler import BaseSampler, HeteroSamplerOutput, NodeSamplerInput, SamplerOutput

from analytics.models.gnn.sampling import sample_entries


class NeighborLoader(NodeLoader):
    """Mini-batches of sampled neighbourhoods, as from PyG's `NeighborLoader`, for `Data` or `HeteroData`.

    `num_neighbors` says for each hop how many of the edges that end at a node are kept, or -1 for all. In `HeteroData`
    that is for each type of edge. The other options, such as `batch_size` and `shuffle`, are those of PyG's
    `NodeLoader`. A batch begins with its `batch_size` input nodes. `torch.manual_seed` makes the samples repeat.
    """

    def __init__(
        self, data: Data | HeteroData, num_neighbors: Sequence[int], input_nodes: Any = None, **options: Any
    ) -> None:
        # PyG can't index a list, so lists such as `ids` are set aside, and added to each batch.
        data = copy(data)
        self._lists = [
            {name: store.pop(name) for name, value in list(store.items()) if isinstance(value, list)}
            for store in data.node_stores
        ]
        self._transform = options.pop("transform", None)
        super().__init__(data, _Sampler(data, num_neighbors), input_nodes, transform=self._with_lists, **options)

    def _with_lists(self, batch: Data | HeteroData) -> Data | HeteroData:
        for whole, store, lists in zip(self.data.node_stores, batch.node_stores, self._lists, strict=True):
            for name, values in lists.items():
                by_node = len(values) == whole.num_nodes and not name.endswith("_names")
                store[name] = [values[node] for node in store.n_id.tolist()] if by_node else values
        return self._transform(batch) if self._transform else batch


class _Sampler(BaseSampler):
    """`Data` is treated as a graph with one type of node and one of edge, whose names are None."""

    def __init__(self, data: Data | HeteroData, num_neighbors: Sequence[int]) -> None:
        self._limits = [None if limit < 0 else limit for limit in num_neighbors]
        is_hetero = isinstance(data, HeteroData)
        self._sizes = {name: data[name].num_nodes for name in data.node_types} if is_hetero else {None: data.num_nodes}
        indices = data.edge_index_dict if is_hetero else {(None, None, None): data.edge_index}
        self._edges = {kind: index.cpu().numpy() for kind, index in indices.items()}
        # For each type of edge, a row for each node that lists the numbers of the edges that end there.
        self._incoming = {
            kind: sparse.csr_array(
                (np.ones(len(target), bool), (target, np.arange(len(target)))), (self._sizes[kind[2]], len(target))
            )
            for kind, (_, target) in self._edges.items()
        }

    def sample_from_edges(self, *_: Any, **__: Any) -> SamplerOutput:
        raise NotImplementedError("This sampler starts from nodes only.")

    def sample_from_nodes(self, index: NodeSamplerInput, **_: Any) -> SamplerOutput | HeteroSamplerOutput:
        random, nothing = np.random.default_rng(int(torch.randint(2**62, ()))), np.zeros(0, np.int64)
        nodes = dict.fromkeys(self._sizes, nothing) | {index.input_type: index.node.numpy()}
        edges, newest = dict.fromkeys(self._edges, nothing), dict(nodes)
        for limit in self._limits:
            reached = dict.fromkeys(nodes, nothing)
            for kind, incoming in self._incoming.items():
                found = incoming.indices[sample_entries(incoming, newest[kind[2]], limit, random)[1]]
                edges[kind] = np.append(edges[kind], found)
                reached[kind[0]] = np.append(reached[kind[0]], self._edges[kind][0, found])
            newest = {name: np.setdiff1d(reached[name], nodes[name]) for name in nodes}
            nodes = {name: np.append(nodes[name], newest[name]) for name in nodes}

        positions = {name: np.empty(size, np.int64) for name, size in self._sizes.items()}
        for name, numbers in nodes.items():
            positions[name][numbers] = np.arange(len(numbers))
        sources = {kind: positions[kind[0]][self._edges[kind][0, found]] for kind, found in edges.items()}
        targets = {kind: positions[kind[2]][self._edges[kind][1, found]] for kind, found in edges.items()}
        parts = [
            {key: torch.from_numpy(array) for key, array in each.items()} for each in (nodes, sources, targets, edges)
        ]
        metadata = (index.input_id, index.time)
        if index.input_type is None:
            return SamplerOutput(*(tensor for each in parts for tensor in each.values()), metadata=metadata)
        return HeteroSamplerOutput(*parts, metadata=metadata)
