"""Communities by the Leiden method (Traag et al., 2019)."""

import random

import igraph
import numpy as np
from scipy import sparse

from analytics.snapshot.memory import release_memory
from cypher.output.progress import Advance, no_progress

ITERATIONS = 2  # two more added less than 0.0002 to the modularity of real and synthetic graphs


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
