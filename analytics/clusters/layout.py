"""A map of the accounts, in time that grows with the edges only."""

import numpy as np
from scipy import sparse

GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
PLACED_WITH_CARE = 60  # clusters; the smaller rest go round the outside
MARGIN = 1.15


def discs(ties: sparse.csr_array, community: np.ndarray, seed: int) -> np.ndarray:
    """x and y for each row. A cluster is a disc whose area is its size, close to those that it has most ties to.

    In a disc, accounts with the same neighbours lie in the same direction, and the most tied are at the centre.
    """
    rows = np.flatnonzero(community >= 0)
    sizes = np.bincount(community[rows])
    members = sparse.csr_array((np.ones(len(rows)), (community[rows], rows)), (len(sizes), len(community)))
    centres = _centres(
        (members[:PLACED_WITH_CARE] @ ties @ members[:PLACED_WITH_CARE].T).toarray(), np.sqrt(sizes) * MARGIN + 1
    )

    # Random directions, averaged over neighbours again and again, come to agree where accounts are close.
    direction, strength = np.random.default_rng(seed).normal(size=(len(community), 2)), ties.sum(axis=1)
    for _ in range(12):
        direction = (direction + ties @ direction / np.maximum(strength, 1e-12)[:, None]) / 2
        direction[rows] -= (members @ direction / sizes[:, None])[community[rows]]
        direction[rows] /= np.sqrt(members @ direction**2 / sizes[:, None])[community[rows]] + 1e-12

    def rank(values: np.ndarray) -> np.ndarray:
        return np.argsort(np.lexsort((values[rows], community[rows]))) - (np.cumsum(sizes) - sizes)[community[rows]]

    angle = 2 * np.pi * rank(np.arctan2(*direction.T)) / sizes[community[rows]]
    places = np.zeros((len(community), 2))
    places[rows] = centres[community[rows]] + np.sqrt(rank(-strength) + 0.5)[:, None] * _unit(angle)
    return (places / np.abs(places).max()).round(5)


def _unit(angle: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(angle), np.sin(angle)])


def _centres(between: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Largest first, each disc touches an earlier one, where it overlaps none and is nearest to its ties."""
    centres, around = np.zeros((len(radii), 2)), _unit(np.linspace(0, 2 * np.pi, 24, endpoint=False))
    for at in range(1, len(between)):
        options = (centres[:at, None] + (radii[:at] + radii[at])[:, None, None] * around).reshape(-1, 2)
        distances = np.linalg.norm(options[:, None] - centres[:at], axis=2)
        free = (distances >= radii[:at] + radii[at] - 1e-6).all(axis=1)
        centres[at] = options[free][(distances[free] @ (between[at, :at] + 1e-6)).argmin()]
    if len(rest := radii[len(between) :]):
        inner = (np.linalg.norm(centres, axis=1) + radii)[: len(between)].max() + rest[0]
        distance = np.sqrt(inner**2 + 2 * np.cumsum(rest**2))
        centres[len(between) :] = distance[:, None] * _unit(GOLDEN_ANGLE * np.arange(len(rest)))
    return centres
