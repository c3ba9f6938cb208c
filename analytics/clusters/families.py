"""Finds which clusters belong together, by who retweets and follows whom. Replies don't count: opponents reply too."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from analytics.clusters.leiden import members_of, merged

RESOLUTION = 0.35  # clusters may join if they have this share of the ties that random mixing would give them
MIN_TIES = 10  # from a cluster to the rest of its family
MIN_SHARE = 0.5  # of its ties to other clusters
MIN_Z = 3


def between(community: np.ndarray, rows: np.ndarray, endorsed: sparse.csr_array) -> np.ndarray:
    """The number of ties between each two communities, where an account that endorses another is one tie.

    `endorsed` has a row for each of `rows`, and a column for each account, and then for each post of an unknown author.
    Where the target is in no community, the tie is shared among the communities of the target's other endorsers.
    """
    if community.max(initial=-1) < 1:
        return np.zeros((0, 0))
    members = members_of(community)
    counts = (members @ endorsed.sign()).tocsc()
    direct = (counts[:, rows] @ members.T).toarray()
    targets = counts[:, np.setdiff1d(np.arange(counts.shape[1]), rows[community >= 0])]
    targets = targets[:, targets.sum(axis=0) > 1]
    shared = targets @ sparse.diags_array(1 / (targets.sum(axis=0) - 1)) @ targets.T
    return direct + direct.T + shared.toarray()


def families_of(ties: np.ndarray, is_audience: Sequence[bool], seed: int) -> list[list[int]]:
    """Each family's communities, in order. An audience has few ties but the one to its star, so it joins afterwards."""
    if not ties.any():
        return []
    (joined,) = merged(sparse.csr_array(ties), np.arange(len(ties)), [RESOLUTION], seed)
    found = [_pruned(ties, np.flatnonzero(joined == each).tolist()) for each in np.unique(joined)]
    alone = {*range(len(ties))} - {each for some in found if len(some) > 1 for each in some}
    found = [some for some in found if len(some) > 1] + [[each] for each in sorted(alone) if not is_audience[each]]
    added = [[each for each in alone if is_audience[each] and _fit(ties, each, some) > 0] for some in found]
    return sorted(sorted(some + more) for some, more in zip(found, added, strict=True) if len(some + more) > 1)


def _pruned(ties: np.ndarray, family: list[int]) -> list[int]:
    """Drops the worst cluster until all fit. The one with most ties is the centre, which need not lean on the rest."""
    while len(family) > 1:
        centre = max(family, key=lambda each: ties[each].sum())
        fit, worst = min((_fit(ties, each, family), each) for each in family if each != centre)
        if fit > 0:
            break
        family.remove(worst)
    return family


def _fit(ties: np.ndarray, cluster: int, family: list[int]) -> float:
    """Above 0 if most of the cluster's ties to others go to this family, and more than the family's size explains."""
    others, strengths = [each for each in family if each != cluster], ties.sum(axis=1)
    inside, outward = ties[cluster, others].sum(), strengths[cluster] - ties[cluster, cluster]
    if inside < MIN_TIES:
        return -1
    chance = min(strengths[others].sum() / (strengths.sum() - strengths[cluster]), 1)
    return float(inside / outward - max(MIN_SHARE, chance + MIN_Z * np.sqrt(chance * (1 - chance) / outward)) - 1e-9)
