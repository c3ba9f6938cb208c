"""Communities of accounts, over the user-to-user relations."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from analytics import groups
from analytics.clusters import layout
from analytics.clusters.leiden import ITERATIONS, leiden
from analytics.groups import profiles
from analytics.snapshot import Snapshot, taken
from cypher.errors import FlocklensError, TooLittleData
from cypher.graph import Graph
from cypher.output.progress import step
from cypher.period import Period
from cypher.results import ledger
from cypher.results.groups import Cluster, Clusters, ClusterSettings
from cypher.schema import RELATION_NAMES, relation_names, stored_names


def tie_strengths(snapshot: Snapshot, relations: Sequence[str]) -> sparse.csr_array:
    """Symmetric: the sum of log(1 + weight) over the edges between two rows, so that no habit drowns the rest."""
    ties = sparse.csr_array((len(snapshot.rows),) * 2)
    for edges in (snapshot.edges(name, snapshot.rows) for name in stored_names(relations)):
        source, target, weight = (edges[name].to_numpy() for name in ("row", "column", "weight"))
        kept = (target >= 0) & (source != target)
        ties += sparse.csr_array((np.log1p(weight[kept]), (source[kept], target[kept])), ties.shape)
    return ties + ties.T


def find_clusters(
    graph: Graph,
    relations: Sequence[str] | None = None,
    resolution: float = 1.0,
    seed: int = 0,
    period: Period | None = None,
) -> dict[str, Any]:
    """`make_clusters`, with the result as `--json` prints it."""
    return ledger.as_json(make_clusters(graph, relations, resolution, seed, period))


def make_clusters(
    graph: Graph,
    relations: Sequence[str] | None = None,
    resolution: float = 1.0,
    seed: int = 0,
    period: Period | None = None,
) -> Clusters:
    """Write `cluster` and the map's `map_x` and `map_y` to the graph. `period` replaces the project's."""
    relations = relation_names(relations or RELATION_NAMES)
    if not resolution > 0:
        raise FlocklensError("--resolution must be above 0. A higher one gives smaller clusters.")
    sources = ledger.sources(graph, "data", "bounds", None if period else "period")
    with taken(graph, *profiles.TABLES, *stored_names(relations), period=period) as snapshot:
        ids, ties = snapshot.ids[snapshot.rows].tolist(), tie_strengths(snapshot, relations)
        if not ties.nnz:
            raise TooLittleData(
                "No two accounts are tied by these relations in this period, so there is nothing to cluster. "
                "`ingest status` shows which relations have data."
            )
        with step("Finding clusters", ITERATIONS + 1) as advance:
            community = leiden(ties, resolution, seed, advance)
            places = layout.discs(ties, community, seed)
        ties.data *= np.repeat(community, np.diff(ties.indptr)) == community[ties.indices]
        centrality = pd.Series(ties.sum(axis=1), ids)
        del ties
        found = [members for number, members in centrality.groupby(community) if number >= 0]
        described = profiles.describe(graph, snapshot, found, snapshot.rows)
    settings = ClusterSettings(**vars(snapshot.settings), relations=relations, resolution=resolution, seed=seed)
    with graph.project.lock():
        numbers = groups.renumber(graph, "cluster", [members.index for members in found])
        values = {ids[row]: [numbers[community[row]], *places[row].tolist()] for row in np.flatnonzero(community >= 0)}
        clusters = [Cluster(number, **vars(profile)) for number, profile in zip(numbers, described, strict=True)]
        result = Clusters(settings, len(values), len(ids) - len(values), clusters, sources=sources)
        with ledger.publishing(graph, result):
            graph.replace_on_users(result.properties, values)
            groups.use_up(graph.project, "cluster", numbers)
    return replace(result, clusters=groups.with_mix(graph, clusters, "cluster"))
