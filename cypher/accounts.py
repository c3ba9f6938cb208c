"""Looks up accounts, their tweets and their tasks."""

from cypher import analyst, labels
from cypher.graph import Graph, Row
from cypher.statements import statement


def search(
    graph: Graph, text: str = "", task: str | None = None, predicted: str | None = None, limit: int = 500
) -> list[Row]:
    """Accounts by part of their handle or name, or by id, with their label and prediction for `task`."""
    text = text.strip().removeprefix("@")
    return graph.read(statement("dashboard/accounts"), search=text, task=task or "", predicted=predicted, limit=limit)


def tasks(graph: Graph) -> list[str]:
    """The tasks that have labels or predictions."""
    return sorted({*labels.tasks(graph.project), *graph.project.keys_under("predictions:")})


def timeline(graph: Graph, account: str, limit: int = 100) -> list[Row]:
    return analyst.run(graph, "timeline", {"account": account, "limit": limit}).rows
