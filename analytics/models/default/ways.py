"""The few ways in which the default model sees accounts as tied, each a sparse matrix."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analytics.dataset import Dataset
from cypher.schema import COUNTED, SHARED

# Each way that has a direction, and the same ties seen from their other end.
OPPOSITES = {"friends": "followers", "addressed": "audience"}


@dataclass(frozen=True)
class Ways:
    ties: dict[str, sparse.csr_array]
    means: dict[str, sparse.csr_array]  # the same, with rows that sum to 1
    everyone: sparse.csr_array  # the mean over relations of the mean over neighbours


def row_means(matrix: sparse.csr_array) -> sparse.csr_array:
    sums = matrix.sum(axis=1)
    return sparse.diags_array(1 / np.where(sums > 0, sums, 1)).tocsr() @ matrix


def relation_matrices(data: Dataset) -> dict[str, sparse.csr_array]:
    """Source by target. Follows count 1; counts and PMI become log(1 + weight), so no one tie drowns the others."""
    matrices = {}
    for number, name in enumerate(data.relations):
        chosen = data.edge_type == number
        weight = np.log1p(np.maximum(data.edge_weight[chosen], 1e-3))
        matrices[name] = sparse.csr_array((weight, data.edge_index[:, chosen].astype(np.int32)), (len(data),) * 2)
    if "follower" in matrices or "friend" in matrices:
        nothing = sparse.csr_array((len(data),) * 2, dtype=np.float32)
        matrices["friend"] = ((matrices.get("friend", nothing) + matrices.pop("follower", nothing).T) > 0).astype(
            np.float32
        )
    return matrices


def find_ways(matrices: dict[str, sparse.csr_array], rows: int) -> Ways:
    nothing = sparse.csr_array((rows, rows), dtype=np.float32)
    ties: dict[str, sparse.csr_array] = {}
    if "friend" in matrices:
        ties |= {"friends": matrices["friend"], "mutuals": matrices["friend"].multiply(matrices["friend"].T).tocsr()}
    for way, relations in (("addressed", COUNTED), ("sharers", SHARED)):
        if found := [matrices[relation.name] for relation in relations if relation.name in matrices]:
            ties[way] = sum(found, nothing)
    ties |= {back: ties[way].T.tocsr() for way, back in OPPOSITES.items() if way in ties}
    means = {way: row_means(matrix) for way, matrix in ties.items()}
    parts = [row_means(matrix + matrix.T) for name, matrix in matrices.items() if name != "friend"]
    parts += [means[way] for way in ("friends", "followers") if way in means]
    return Ways(ties, means, row_means(sum(parts, nothing)))
