"""Rings: accounts that act together more often than chance explains."""

from typing import TYPE_CHECKING, Any

from cypher.period import Period

if TYPE_CHECKING:
    from cypher.graph import Graph


def find_rings(graph: "Graph", window: int | None = None, period: Period | None = None) -> dict[str, Any]:
    """Find the rings, and return what `analytics coordination --json` prints."""
    from analytics.coordination.method import make_rings

    return make_rings(graph, window, period).as_json()
