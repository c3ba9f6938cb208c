"""Signs of automation: stated facts about accounts, found without labels."""

from cypher.graph import Graph
from cypher.period import Period
from cypher.results.signs import Signs


def make_signs(graph: Graph, period: Period | None = None) -> Signs:
    raise NotImplementedError
