"""Coverage: what a collection covers, and which questions it can answer."""

from typing import TYPE_CHECKING, Any

from cypher.period import Period

if TYPE_CHECKING:
    from cypher.graph import Graph


def find_coverage(graph: "Graph", period: Period | None = None) -> dict[str, Any]:
    """Return what `analytics coverage --json` prints."""
    from analytics.explore.coverage.method import make_coverage

    return make_coverage(graph, period).as_json()
