"""Which cluster each account is in."""

from analytics.clusters.record import Clusters
from cypher.graph import Graph
from cypher.results import ledger


def cluster_of(graph: Graph) -> dict[str, int]:
    """By account id. Accounts of the gathered tiny clusters are left out, since together they are no community."""
    stored = ledger.stored(graph.project, Clusters)
    gathered = stored.gathered if stored else None
    return {account: number for account, number in graph.user_property("cluster").items() if number != gathered}
