"""Whether the clusters are stronger than those that the same method finds in ties dealt at random."""

import numpy as np
from scipy import sparse

from analytics.clusters.leiden import leiden
from cypher.results.groups import Strength

MOST_SHUFFLES = 5
TIES_SHUFFLED = 200_000  # in all shuffles together: those of a large network hardly differ, so one will do


def strength(network: sparse.csr_array, accounts: int, community: np.ndarray, resolution: float, seed: int) -> Strength:
    """The first `accounts` nodes are accounts, and the rest targets."""
    random, by_chance = np.random.default_rng(seed), []
    for _ in range(np.clip(2 * TIES_SHUFFLED // network.nnz, 1, MOST_SHUFFLES)):
        dealt = shuffled(network, accounts, random)
        by_chance.append(modularity(dealt, leiden(dealt, resolution, seed), resolution))
    return Strength.judged(modularity(network, community, resolution), max(by_chance), len(by_chance))


def shuffled(network: sparse.csr_array, accounts: int, random: np.random.Generator) -> sparse.csr_array:
    """Each node keeps its number of ties, and an account's ties to targets still go to targets."""
    upper = sparse.triu(network)
    ends, direct = np.array(upper.coords), upper.col < accounts
    ends[:, direct] = random.permutation(ends[:, direct].ravel()).reshape(2, -1)
    ends[1, ~direct] = random.permutation(ends[1, ~direct])
    # A tie that lands on one node stays: in a few ties there might be no other.
    dealt = sparse.csr_array((upper.data, tuple(ends)), network.shape)
    return dealt + dealt.T


def modularity(network: sparse.csr_array, community: np.ndarray, resolution: float) -> float:
    """The share of the ties' strength that lies inside communities, less the share that their sizes would give."""
    inside = np.repeat(community, np.diff(network.indptr)) == community[network.indices]
    shares = np.bincount(community + 1, network.sum(axis=1)) / network.sum()
    return float(network.data[inside].sum() / network.sum() - resolution * (shares**2).sum())
