"""Communities by the Leiden method (Traag et al., 2019)."""

import random
from collections.abc import Sequence

import igraph
import numpy as np
from scipy import sparse

from analytics.snapshot.memory import release_memory
from cypher.output.progress import Advance, no_progress

ITERATIONS = 2  # two more add less than 0.0002 to the modularity of real and synthetic graphs


def leiden(ties: sparse.csr_array, resolution: float, seed: int, advance: Advance = no_progress) -> np.ndarray:
    """Each row's community, numbered from 0 by falling size; -1 for a row without ties."""
    upper = sparse.triu(ties)
    igraph.set_random_number_generator(random.Random(seed))
    # Given an array, igraph would turn all of it into Python's lists at once.
    network, weights = igraph.Graph(ties.shape[0], zip(upper.row.data, upper.col.data, strict=True)), upper.data
    del upper
    release_memory()
    membership = None
    for _ in range(ITERATIONS):
        membership = network.community_leiden(
            "modularity", memoryview(weights), resolution, initial_membership=membership, n_iterations=1
        ).membership
        advance(1)
    found = np.array(membership)
    rank = np.argsort(np.argsort(-np.bincount(found), kind="stable"))
    tied = np.diff(ties.indptr) > 0
    community = np.full(len(found), -1)
    community[tied] = np.unique(rank[found[tied]], return_inverse=True)[1]
    return community


def members_of(community: np.ndarray, count: int | None = None) -> sparse.csr_array:
    """A matrix of communities by nodes. A node of community -1 is in none."""
    tied, shape = np.flatnonzero(community >= 0), (count or community.max() + 1, len(community))
    return sparse.csr_array((np.ones(len(tied)), (community[tied], tied)), shape)


def merged(
    ties: sparse.csr_array, community: np.ndarray, resolutions: Sequence[float], seed: int | None = None
) -> list[np.ndarray]:
    """For each of these lower resolutions, the result of `leiden` with whole communities joined."""
    if seed is not None:  # or else the generator goes on from the call of `leiden`
        igraph.set_random_number_generator(random.Random(seed))
    members = members_of(community)
    between = members @ ties @ members.T
    upper, strengths = sparse.triu(between, 1), between.sum(axis=1)
    network = igraph.Graph(len(strengths), zip(upper.row.tolist(), upper.col.tolist(), strict=True))
    # Modularity is the constant Potts model with the nodes' strengths as their weights.
    joined = (
        network.community_leiden("CPM", upper.data.tolist(), each / strengths.sum(), node_weights=strengths.tolist())
        for each in resolutions
    )
    return [np.append(each.membership, -1)[community] for each in joined]
