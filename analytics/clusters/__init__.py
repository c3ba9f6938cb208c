"""Communities of accounts, by the Leiden method (Traag et al., 2019) over the user-to-user relations."""

import random
from collections.abc import Sequence
from typing import Any

import igraph
import numpy as np
import pandas as pd
from scipy import sparse

from analytics import groups
from analytics.clusters import layout
from analytics.snapshot import fetch
from cypher.errors import FlocklensError
from cypher.graph import Graph
from cypher.output.progress import Advance, no_progress, step
from cypher.period import Period
from cypher.projection import Settings, ensure_projected
from cypher.schema import RELATION_NAMES, RELATIONS, relation_names

ITERATIONS = 2  # two more added less than 0.0002 to the modularity of real and synthetic graphs


def tie_strengths(graph: Graph, ids: list[str], relations: Sequence[str]) -> sparse.csr_array:
    """Symmetric: the sum of log(1 + weight) over the edges between two of `ids`, so that no habit drowns the rest."""
    ties = sparse.csr_array((len(ids),) * 2)
    names = sorted({relation.stored_as for relation in RELATIONS if relation.name in relations})
    for _, edges in fetch.relationships(graph, ids, names):
        source, target, weight = (edges[name].to_numpy() for name in ("row", "column", "weight"))
        kept = (target >= 0) & (source != target)
        ties += sparse.csr_array((np.log1p(weight[kept]), (source[kept], target[kept])), ties.shape)
    return ties + ties.T


def leiden(ties: sparse.csr_array, resolution: float, seed: int, advance: Advance = no_progress) -> np.ndarray:
    """Each row's community, numbered from 0 by falling size; -1 for a row without ties."""
    upper = sparse.triu(ties)
    igraph.set_random_number_generator(random.Random(seed))
    # Given an array, igraph would turn all of it into Python's lists at once.
    network, weights = igraph.Graph(ties.shape[0], zip(upper.row.data, upper.col.data, strict=True)), upper.data
    del upper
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


def find_clusters(
    graph: Graph,
    relations: Sequence[str] | None = None,
    resolution: float = 1.0,
    seed: int = 0,
    period: Period | None = None,
) -> dict[str, Any]:
    """Write `cluster` and the map's `map_x` and `map_y` to the graph, and return the clusters, largest first."""
    relations, project = relation_names(relations or RELATION_NAMES), graph.project
    if not resolution > 0:
        raise FlocklensError("--resolution must be above 0. A higher one gives smaller clusters.")
    with project.lock():
        settings = ensure_projected(graph, period)["settings"]
        revision, ids = graph.revision(), fetch.row_ids(graph)
        ties = tie_strengths(graph, ids, relations)
    if not ties.nnz:
        raise FlocklensError(
            "No two accounts are tied by these relations in this period, so there is nothing to cluster. "
            "`ingest status` shows which relations have data."
        )
    with step("Finding clusters", ITERATIONS + 1) as advance:
        community = leiden(ties, resolution, seed, advance)
        places = layout.discs(ties, community, seed)
    inside = np.repeat(community, np.diff(ties.indptr)) == community[ties.indices]
    ties.data *= inside
    centrality = pd.Series(ties.sum(axis=1), ids)
    del ties
    found = [members for number, members in centrality.groupby(community) if number >= 0]
    profiles = groups.profiles(graph, found, ids, Settings(**settings).period)

    with project.lock():
        project.put("clusters", None)
        numbers = groups.renumber(graph, "cluster", [members.index for members in found])
        values = {ids[row]: [numbers[community[row]], *places[row].tolist()] for row in np.flatnonzero(community >= 0)}
        graph.replace_on_users(["cluster", "map_x", "map_y"], values)
        record = {
            "revisions": {"data": revision},
            "settings": {"relations": relations, "resolution": resolution, "seed": seed} | settings,
            "accounts": len(values),
            "isolated": len(ids) - len(values),
            "clusters": [{"cluster": number} | profile for number, profile in zip(numbers, profiles, strict=True)],
        }
        project.put("clusters", record)
    return groups.with_mix(graph, record, "cluster")
