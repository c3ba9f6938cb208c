"""Which cluster each account is in."""

from analytics.clusters.record import Clusters
from cypher.graph import Graph
from cypher.results import ledger


def cluster_of(graph: Graph) -> dict[str, int]:
    """By account. The id under which tiny clusters are gathered is no community, so its accounts are left out."""
    stored = ledger.stored(graph.project, Clusters)
    gathered = stored.gathered if stored else None
    return {account: number for account, number in graph.user_property("cluster").items() if number != gathered}
