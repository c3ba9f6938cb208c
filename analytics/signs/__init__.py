"""Signs of automation: facts about accounts that are found without labels."""

from typing import TYPE_CHECKING, Any

from cypher.period import Period

if TYPE_CHECKING:
    from cypher.graph import Graph


def find_signs(graph: "Graph", period: Period | None = None) -> dict[str, Any]:
    """Find the signs, and return what `analytics signs --json` prints."""
    from analytics.signs.method import make_signs

    return make_signs(graph, period).as_json()
