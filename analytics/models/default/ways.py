"""The few ways in which the default model sees accounts as tied, each a sparse matrix.

Saved trees can split where values differ by rounding alone, so the order of the sums here is part of a model.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analytics.dataset import Dataset
from cypher.schema import COUNTED, SHARED

# Each way that has a direction, and the same ties seen from their other end.
OPPOSITES = {"friends": "followers", "addressed": "audience"}
WAY_OF = {relation.name: way for way, kind in (("addressed", COUNTED), ("sharers", SHARED)) for relation in kind}
ORDER = ("friends", "mutuals", "addressed", "sharers", "followers", "audience")  # that of saved models' columns


@dataclass(frozen=True)
class Ways:
    ties: dict[str, sparse.csr_array]
    means: dict[str, sparse.csr_array]  # the ways that have a direction, with rows that sum to 1
    everyone: sparse.csr_array  # the mean over relations of the mean over neighbours
    strengths: dict[str, tuple[np.ndarray, np.ndarray]]  # for each relation but follows, its weights' sums out and in


def row_means(matrix: sparse.csr_array) -> sparse.csr_array:
    sums = matrix.sum(axis=1)
    return sparse.diags_array(1 / np.where(sums > 0, sums, 1)).tocsr() @ matrix


def _matrix(data: Dataset, name: str) -> sparse.csr_array:
    """Source by target. Counts and PMI become log(1 + weight), so that no one tie drowns the others."""
    chosen = data.edge_type == (data.relations.index(name) if name in data.relations else -1)
    weight = np.log1p(np.maximum(data.edge_weight[chosen], 1e-3))
    return sparse.csr_array((weight, tuple(end[chosen] for end in data.edge_index)), (len(data),) * 2)


def follows(data: Dataset) -> sparse.csr_array | None:
    """1 where a row follows a column, if `data` has either relation of follows."""
    if not {"follower", "friend"} & set(data.relations):
        return None
    return ((_matrix(data, "friend") + _matrix(data, "follower").T) > 0).astype(np.float32)


def find_ways(data: Dataset) -> Ways:
    everyone = nothing = sparse.csr_array((len(data),) * 2, dtype=np.float32)
    ties: dict[str, sparse.csr_array] = {}
    strengths = {}
    for name in (name for name in data.relations if name in WAY_OF):  # one at a time, to keep the copies small
        matrix = _matrix(data, name)
        strengths[name] = (matrix.sum(axis=1), matrix.sum(axis=0))
        ties[WAY_OF[name]] = ties.get(WAY_OF[name], nothing) + matrix
        matrix = row_means(matrix + matrix.T)
        everyone = everyone + matrix
    if (friends := follows(data)) is not None:
        ties |= {"friends": friends, "mutuals": friends.multiply(friends.T).tocsr()}
        everyone = everyone + row_means(friends)
        everyone = everyone + row_means(friends.T.tocsr())
    ties |= {back: ties[way].T.tocsr() for way, back in OPPOSITES.items() if way in ties}
    ties, everyone = {way: ties[way] for way in ORDER if way in ties}, row_means(everyone)
    means = {way: row_means(ties[way]) for pair in OPPOSITES.items() for way in pair if way in ties}
    return Ways(ties, means, everyone, strengths)
