"""Sides: which side each account takes, from a few seed terms."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cypher.graph import Graph


def find_sides(
    graph: "Graph", task: str, seeds: Mapping[str, Iterable[str]], text: str | None = None, exclude: Iterable[str] = ()
) -> dict[str, Any]:
    """Find the sides, and return what `analytics sides --json` prints."""
    from analytics.sides.matching import Seeding
    from analytics.sides.method import make_sides

    result = make_sides(graph, task, Seeding.of(graph, task, seeds, exclude), text)
    assert result.sides
    return result.sides.as_json() | {"warnings": result.warnings}
