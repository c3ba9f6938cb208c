"""Extracts the subgraph of the edges that lead to some nodes: all of those edges, or a sample."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from analytics.models.gnn.sparse import Edges


def sample_entries(
    matrix: sparse.csr_array, rows: np.ndarray, limit: int | None, random: np.random.Generator | None
) -> tuple[np.ndarray, np.ndarray]:
    """At most `limit` entries of each of these rows. Returns each entry's place in `rows`, and in `matrix.indices`."""
    have = matrix.indptr[rows + 1] - matrix.indptr[rows]
    take = have if limit is None else np.minimum(have, limit)
    row = np.repeat(np.arange(len(rows)), take)
    offset = np.arange(len(row)) - (np.cumsum(take) - take)[row]
    if random is not None:  # evenly spaced from a random start: no repeats, and each entry equally likely
        offset = ((offset + random.random(len(rows))[row]) * have[row] / take[row]).astype(np.int64)
        offset = np.minimum(offset, have[row] - 1)
    return row, matrix.indptr[rows][row] + offset


class Neighbourhoods:
    def __init__(self, edges: Edges) -> None:
        slots = edges.target * edges.relations + edges.type
        shape = (edges.targets * edges.relations, edges.sources)
        self._matrix = sparse.csr_array((edges.weight, (slots, edges.source)), shape)
        self._no_edges = edges.where(np.zeros(0, np.int64))
        self.degree = np.diff(self._matrix.indptr[:: edges.relations])  # the edges that end at each node

    def around(
        self, targets: np.ndarray, limit: int | None = None, random: np.random.Generator | None = None
    ) -> tuple[np.ndarray, Edges]:
        """The source nodes, starting with `targets`, and the edges as positions in them. `limit` is per relation."""
        relations, matrix = self._no_edges.relations, self._matrix
        slots = (targets[:, None] * relations + np.arange(relations)).ravel()
        slot, at = sample_entries(matrix, slots, limit, random)
        is_further = np.zeros(len(self.degree), bool)
        is_further[matrix.indices[at]] = True
        is_further[targets] = False
        sources = np.concatenate([targets, np.flatnonzero(is_further)])
        position = np.empty(len(self.degree), np.int64)
        position[sources] = np.arange(len(sources))
        target, kind = np.divmod(slot, relations)
        ends = {"source": position[matrix.indices[at]], "target": target, "type": kind, "weight": matrix.data[at]}
        return sources, replace(self._no_edges, **ends, sources=len(sources), targets=len(targets))

    def in_parts(self, edges: int) -> Iterator[np.ndarray]:
        """All nodes, in parts of about this many edges plus nodes. RGT needs the parts to be random samples."""
        nodes = np.random.default_rng(0).permutation(len(self.degree))
        work = np.cumsum(self.degree[nodes] + 1)
        parts = np.split(nodes, np.searchsorted(work, np.linspace(0, work[-1], work[-1] // edges + 2)[1:-1]))
        return (np.sort(part) for part in parts if len(part))
