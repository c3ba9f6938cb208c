"""A sample of the map of accounts, small enough for a page to draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cypher.graph import Graph, accounts
from cypher.graph.statements import statement
from cypher.schema import stored_names

MAX_POINTS = 3000
MAX_TIES = 2000


@dataclass(frozen=True)
class Map:
    points: pd.DataFrame  # id, screen_name, map_x, map_y, cluster, value
    accounts: int  # on the whole map
    favoured: int  # how many of the points were chosen because they have a value, and not at random


def points(graph: Graph, key: str, most: int = MAX_POINTS) -> Map:
    """A seeded random sample of the map, with each account's property `key` as its value.

    If few accounts have that property, as with labels and rings, up to half of the points are kept for those.
    """
    (found,) = graph.read(statement("accounts/mapped"), key=key)
    ids, marked = _shuffled(found["ids"]), _shuffled(found["marked"])
    favoured = marked[: most // 2] if len(ids) > most and 2 * len(marked) < len(ids) else []
    chosen = list(dict.fromkeys(favoured + ids[:most]))[:most]
    keys = ["id", "screen_name", "map_x", "map_y", "cluster"]
    undecided = accounts.undecided(graph, key)
    rows = [[*row, undecided.get(row[0], value)] for *row, value in accounts.properties(graph, chosen, *keys, key)]
    return Map(pd.DataFrame(rows, columns=[*keys, "value"], dtype=object), len(ids), len(favoured))


def _shuffled(ids: list[str]) -> list[str]:
    ordered = sorted(ids)
    return [ordered[at] for at in np.random.default_rng(0).permutation(len(ids))]


def ties(graph: Graph, ids: list[str], relations: Sequence[str], most: int = MAX_TIES) -> list[list[str]]:
    """Pairs of ids: the strongest ties of each relation among `ids`, `most` in all."""
    queries = [statement("relations/strongest", MENTIONED=name) for name in stored_names(relations)]
    return [pair for query in queries for pair in graph.read(query, ids=ids, limit=most // len(queries))[0]["ties"]]
