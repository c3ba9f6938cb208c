"""A map of the accounts from their ties. The layout does not use the clusters, so it can show that they overlap.

The method is t-SNE with the ties as affinities (Böhm, Berens and Kobak, 2022). Its cost grows with the number of ties.
"""

import numpy as np
from openTSNE import TSNE
from openTSNE.affinity import PrecomputedAffinities
from scipy import sparse
from scipy.sparse import csgraph

MAX_PLACED = 20_000  # nodes that t-SNE places; every other node is scattered round the nearest placed one
MAX_TIES = 1_000_000  # that t-SNE uses
MIN_COMPONENT = 10  # nodes; smaller connected components go round the rim
EXAGGERATION = 2  # at 1, t-SNE breaks even a random network into small clumps
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def places(network: sparse.csr_array, seed: int) -> np.ndarray:
    """x and y for each node, from -1 to 1."""
    random, degree = np.random.default_rng(seed), np.diff(network.indptr)
    component = csgraph.connected_components(network, directed=False)[1]
    # A node with one tie says nothing of where its neighbour belongs.
    core = np.flatnonzero((degree > 1) & (np.bincount(component)[component] >= MIN_COMPONENT))
    core = core[np.argsort(-degree[core], kind="stable")[:MAX_PLACED]]
    anchor = _anchors(network, core)
    held = np.flatnonzero(anchor >= 0)
    found = np.zeros((len(degree), 2))
    if len(core):
        folding = sparse.csr_array((np.ones(len(held)), (anchor[held], held)), (len(core), len(degree)))
        found[held] = _embedded(folding @ network @ folding.T, random)[anchor[held]]
        # The nodes round one anchor cover about their share of the map's area.
        spread = 0.4 * np.sqrt(np.bincount(anchor[held]) / len(held))
        found[held] += random.normal(size=(len(held), 2)) * spread[anchor[held], None]
    if len(loose := np.flatnonzero((anchor < 0) & (degree > 0))):
        _, order, sizes = np.unique(component[loose], return_inverse=True, return_counts=True)
        inner = np.quantile(np.linalg.norm(found[held], axis=1), 0.99) if len(held) else 0
        radius = np.sqrt(inner**2 + np.cumsum(sizes) / (len(held) + len(loose)))[order]
        found[loose] = radius[:, None] * np.column_stack([np.cos(order * GOLDEN_ANGLE), np.sin(order * GOLDEN_ANGLE)])
        found[loose] += random.normal(size=(len(loose), 2)) * 0.2 * np.sqrt(sizes[order, None] / len(degree))
    return (found / np.abs(found).max()).round(6)


def _anchors(network: sparse.csr_array, core: np.ndarray) -> np.ndarray:
    """For each node, the position in `core` of the node that is nearest by strong ties; -1 if none is reached."""
    position = np.full(network.shape[0] + 1, -1)
    position[core] = np.arange(len(core))
    nearest = csgraph.dijkstra(_lengths(network), indices=core, min_only=True, return_predecessors=True)[2]
    return position[np.maximum(nearest, -1)]


def _lengths(network: sparse.csr_array) -> sparse.csr_array:
    indices, starts = sparse.safely_cast_index_arrays(network)
    return sparse.csr_array((1 / network.data, indices, starts), network.shape)


def _embedded(ties: sparse.csr_array, random: np.random.Generator) -> np.ndarray:
    """The t-SNE coordinates, centred, with a root mean square distance of 1 from the centre."""
    if ties.shape[0] == 1:
        return np.zeros((1, 2))
    ties = sparse.triu(ties, 1, "csr")
    if ties.nnz > MAX_TIES:
        ties.data *= random.random(ties.nnz) < MAX_TIES / ties.nnz
        ties.eliminate_zeros()
    ties = ties + ties.T
    steps = sparse.diags_array(1 / np.maximum(ties.sum(axis=1), 1e-12)) @ ties
    # Random coordinates, repeatedly averaged over neighbours, give an initialisation with the global structure.
    found = random.normal(size=(ties.shape[0], 2))
    for _ in range(10):
        found = (found + steps @ found) / 2
    if ties.nnz:
        scale = sparse.diags_array(np.maximum(ties.sum(axis=1), 1e-12) ** -0.5)
        affinities = PrecomputedAffinities(sparse.csr_matrix(scale @ ties @ scale))
        # The default learning rate assumes equal attraction on all nodes, and would make the hubs oscillate.
        rate = 0.5 / np.quantile(np.asarray(affinities.P.sum(axis=1)), 0.99)
        large = ties.shape[0] > 1500
        tsne = TSNE(
            learning_rate=rate / EXAGGERATION,
            early_exaggeration=2 * EXAGGERATION,
            early_exaggeration_iter=100 if large else 50,
            exaggeration=EXAGGERATION,
            n_iter=200 if large else 75,
            negative_gradient_method="fft" if large else "bh",  # whichever is quicker
            min_num_intervals=10,  # the grid still grows with the map. The default 50 is only slower
        )
        found = np.array(tsne.fit(affinities=affinities, initialization=found / found.std() * 1e-4))
    # t-SNE barely attracts a node that is tied only to hubs, so each node is moved towards its larger neighbours.
    size = np.diff(ties.indptr)
    uphill = steps.tocoo(copy=True)
    uphill.data *= 1 - np.minimum(size[uphill.row] / size[uphill.col], 1) ** 0.5
    found += uphill @ found - uphill.sum(axis=1)[:, None] * found
    found -= found.mean(axis=0)
    return found / max(np.sqrt((found**2).sum(axis=1).mean()), 1e-12)
