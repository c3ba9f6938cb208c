"""Whether the clusters are stronger than those that the same method finds in ties dealt at random."""

import numpy as np
from scipy import sparse

from analytics.clusters.leiden import leiden
from cypher.results.groups import Strength

MOST_SHUFFLES = 5
TIES_SHUFFLED = 200_000  # in all shuffles together: those of a large network hardly differ, so one will do
MOST_DEALT = 300_000  # ties in one shuffle
HUB = 200  # ties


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
    direct = upper.col < accounts
    if upper.nnz > MOST_DEALT:
        return _in_miniature(upper, direct, np.diff(network.indptr), random)
    ends = np.array(upper.coords)
    ends[:, direct] = random.permutation(ends[:, direct].ravel()).reshape(2, -1)
    ends[1, ~direct] = random.permutation(ends[1, ~direct])
    # A tie that lands on one node stays: in a few ties there might be no other.
    dealt = sparse.csr_array((upper.data, tuple(ends)), network.shape)
    return dealt + dealt.T


def _in_miniature(
    upper: sparse.coo_array, direct: np.ndarray, degree: np.ndarray, random: np.random.Generator
) -> sparse.csr_array:
    """A shuffle of a random part of the nodes. What chance gives depends on their ties, and not on how many they are.

    The luck of drawing a hub or not would matter, so more of those are drawn, each with fewer of its ties.
    """
    part = MOST_DEALT / upper.nnz
    chance = (part * degree / HUB).clip(part, 1)
    order, keeps = np.argsort(degree, kind="stable"), part / chance
    # At even steps through the nodes by their degree, so that each degree gets its share.
    keeps[order] *= np.diff(np.floor(np.cumsum(chance[order]) + random.random()), prepend=0)
    one, other = (random.random(upper.nnz) < keeps[ends] for ends in upper.coords)
    loose = random.permutation(np.concatenate([upper.row[one & direct], upper.col[other & direct]]))
    half = len(loose) // 2
    sources, targets = (random.permutation(np.flatnonzero(kept & ~direct)) for kept in (one, other))
    sources, targets = sources[: len(targets)], targets[: len(sources)]
    weights = np.concatenate([random.choice(upper.data[direct], half), upper.data[sources]])
    ends = np.hstack([loose[: 2 * half].reshape(2, -1), [upper.row[sources], upper.col[targets]]])
    dealt = sparse.csr_array((weights, tuple(ends)), upper.shape)
    return dealt + dealt.T


def modularity(network: sparse.csr_array, community: np.ndarray, resolution: float) -> float:
    """The share of the ties' strength that lies inside communities, less the share that their sizes would give."""
    inside = np.repeat(community, np.diff(network.indptr)) == community[network.indices]
    shares = np.bincount(community + 1, network.sum(axis=1)) / network.sum()
    return float(network.data[inside].sum() / network.sum() - resolution * (shares**2).sum())
