"""Clusters: communities of accounts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from cypher.period import Period

if TYPE_CHECKING:
    from cypher.graph import Graph


def find_clusters(
    graph: "Graph",
    relations: Sequence[str] | None = None,
    resolution: float = 1.0,
    seed: int = 0,
    period: Period | None = None,
) -> dict[str, Any]:
    """Find the clusters, and return what `analytics clusters --json` prints."""
    from analytics.clusters.method import make_clusters

    return make_clusters(graph, relations, resolution, seed, period).as_json()


def name_cluster(graph: "Graph", cluster: int, name: str, family: bool = False) -> dict[str, Any]:
    """Give a cluster, or its `family`, a name, which it keeps as long as its id. An empty name removes it."""
    from analytics.clusters import names

    return {"cluster": cluster, "name": names.give(graph.project, cluster, name, family)}
