"""The nodes that findings make, such as `Topic` and `Story`."""

from collections.abc import Sequence

from cypher.graph import Graph
from cypher.graph.statements import statement


def remove_nodes(graph: Graph, label: str, kept: Sequence[str] = ()) -> None:
    """`kept` are the ids of nodes that stay."""
    graph.write_in_batches(statement("found/disconnect", Topic=label), kept=list(kept))
    graph.write(statement("found/delete", Topic=label), kept=list(kept))
