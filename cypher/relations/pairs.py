"""Reads and writes the edges of a relation that is defined by pairs of accounts."""

import numpy as np

from cypher.errors import FlocklensError
from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.output.progress import Advance
from cypher.period import Period
from cypher.relations import definitions
from cypher.schema import Relation

MAX_EDGES = 20_000_000
MAX_WEIGHT = float(np.finfo(np.float32).max)  # an export's weights are float32
ROWS_PER_WRITE = 20_000
# `source` and `target` are positions among the sorted ids.
EDGE = np.dtype([("source", np.int32), ("target", np.int32), ("weight", np.float64)])


def read_pairs(graph: Graph, text: str, ids: list[str], period: Period, workers: int) -> np.ndarray:
    """All edges are read before any is written, so that too many are refused early."""
    position, parts, count = {id: at for at, id in enumerate(ids)}, [np.zeros(0, EDGE)], 0
    for row in definitions.read(graph, "pairs", text, "source", ids, period, workers, limit=MAX_EDGES + 1):
        if (count := count + len(row["weight"])) > MAX_EDGES:
            raise FlocklensError(
                f"It has more than {MAX_EDGES:,} edges. To tie accounts that share something, return `account, item`, "
                "which keeps only the strongest pairs."
            )
        if not all(isinstance(weight, int | float) and abs(weight) <= MAX_WEIGHT for weight in row["weight"]):
            raise FlocklensError("Each weight must be a finite number.")
        ends = ([position[id] for id in row[end]] for end in ("source", "target"))
        parts.append(np.rec.fromarrays([*ends, row["weight"]], EDGE))
    return np.concatenate(parts)


def write_pairs(graph: Graph, relation: Relation, edges: np.ndarray, ids: list[str], advance: Advance) -> None:
    """A whole weight is written as an integer, as in the built-in relations."""
    for start in range(0, len(edges), ROWS_PER_WRITE):
        rows = [
            [ids[source], ids[target], int(weight) if weight.is_integer() and abs(weight) < 2**53 else weight]
            for source, target, weight in edges[start : start + ROWS_PER_WRITE].tolist()
        ]
        graph.write(statement("relations/pairs_write", MENTIONED=relation.stored_as), rows=rows)
        advance(len(rows))
