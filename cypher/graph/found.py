"""The nodes that findings make, such as `Topic` and `Story`."""

from cypher.graph import Graph
from cypher.graph.statements import statement


def remove_nodes(graph: Graph, label: str) -> None:
    graph.write_in_batches(statement("found/disconnect", Topic=label))
    graph.write(statement("found/delete", Topic=label))
