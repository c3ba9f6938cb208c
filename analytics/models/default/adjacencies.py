"""A sparse matrix for each kind of neighbour that the default model tells apart.

Don't reorder the sums here: saved trees can split on differences as small as a rounding error.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analytics.dataset import Dataset
from cypher.schema import COUNTED, RELATION_NAMES, SHARED

FOLLOWS = ("follower", "friend")
# Each kind of neighbour that has a direction, and the same ties seen from their other end.
OPPOSITES = {"friends": "followers", "addressed": "audience"}


@dataclass(frozen=True)
class Adjacencies:
    ties: dict[str, sparse.csr_array]
    means: dict[str, sparse.csr_array]  # the kinds that have a direction, with rows that sum to 1
    everyone: sparse.csr_array  # the mean over relations of the mean over neighbours
    strengths: dict[str, np.ndarray]  # the sums of the weights, as `<relation>_out` and `_in`, for all but follows


def row_means(matrix: sparse.csr_array) -> sparse.csr_array:
    sums = matrix.sum(axis=1)
    return sparse.diags_array(1 / np.where(sums > 0, sums, 1)).tocsr() @ matrix


def are_few(rows: np.ndarray, matrix: sparse.csr_array) -> bool:
    """Whether slicing these rows out of the matrix is faster than multiplying all of it."""
    return 4 * len(rows) < matrix.shape[0]


def at_rows(matrix: sparse.csr_array, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`(matrix @ values)[rows]`, computed in the faster direction."""
    return matrix[rows] @ values if are_few(rows, matrix) else (matrix @ values)[rows]


def _matrix(data: Dataset, name: str) -> sparse.csr_array:
    """Source by target. Counts and PMI become log(1 + weight), so that no single tie dominates."""
    chosen = data.edge_type == (data.relations.index(name) if name in data.relations else -1)
    weight = np.log1p(np.maximum(data.edge_weight[chosen], 1e-3))
    return sparse.csr_array((weight, tuple(end[chosen] for end in data.edge_index)), (len(data),) * 2)


def follows(data: Dataset) -> sparse.csr_array | None:
    """1 where a row follows a column, if `data` has either relation of follows."""
    if set(FOLLOWS).isdisjoint(data.relations):
        return None
    return ((_matrix(data, "friend") + _matrix(data, "follower").T) > 0).astype(np.float32)


def find_adjacencies(data: Dataset) -> Adjacencies:
    everyone = empty = sparse.csr_array((len(data),) * 2, dtype=np.float32)
    matrices = {name: _matrix(data, name) for name in data.relations if name not in FOLLOWS}
    axes = {"out": 1, "in": 0}
    strengths = {f"{name}_{end}": matrices[name].sum(axis=axis) for name in matrices for end, axis in axes.items()}
    ties: dict[str, sparse.csr_array] = {}
    if (friends := follows(data)) is not None:
        ties |= {"friends": friends, "mutuals": friends.multiply(friends.T).tocsr()}
    for kind, relations in (("addressed", COUNTED), ("sharers", SHARED)):
        if names := [relation.name for relation in relations if relation.name in matrices]:
            ties[kind] = sum((matrices[name] for name in names), empty)
    if own := [matrix for name, matrix in matrices.items() if name not in RELATION_NAMES]:
        ties["own"] = sum((matrix + matrix.T for matrix in own), empty).tocsr()
    del own
    for name in list(matrices):  # each matrix is freed once it is added, to limit memory
        matrix = matrices.pop(name)
        matrix = row_means(matrix + matrix.T)
        everyone = everyone + matrix
    ties |= {back: ties[kind].T.tocsr() for kind, back in OPPOSITES.items() if kind in ties}
    means = {kind: row_means(ties[kind]) for pair in OPPOSITES.items() for kind in pair if kind in ties}
    for kind in ("friends", "followers"):
        if kind in means:
            everyone = everyone + means[kind]
    return Adjacencies(ties, means, row_means(everyone), strengths)
