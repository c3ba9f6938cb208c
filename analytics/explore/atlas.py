"""The part of the map that a page can draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.schema import stored_names

MOST_POINTS = 3000
MOST_TIES = 2000


@dataclass(frozen=True)
class Map:
    points: pd.DataFrame  # id, screen_name, map_x, map_y, cluster, value
    accounts: int  # on the whole map
    favoured: int  # points that were not drawn at random, but for having a value


def points(graph: Graph, key: str, most: int = MOST_POINTS) -> Map:
    """A seeded random sample of the map, with each account's property `key` as its value.

    If few accounts have that property, as with labels and rings, up to half of the points are kept for those.
    """
    (found,) = graph.read(statement("accounts/mapped"), key=key)
    ids, marked = _shuffled(found["ids"]), _shuffled(found["marked"])
    favoured = marked[: most // 2] if len(ids) > most and 2 * len(marked) < len(ids) else []
    chosen = list(dict.fromkeys(favoured + ids[:most]))[:most]
    keys = ["id", "screen_name", "map_x", "map_y", "cluster"]
    rows = graph.read(statement("accounts/properties"), ids=chosen, keys=[*keys, key])[0]["rows"]
    return Map(pd.DataFrame(rows, columns=[*keys, "value"], dtype=object), len(ids), len(favoured))


def _shuffled(ids: list[str]) -> list[str]:
    ordered = sorted(ids)
    return [ordered[at] for at in np.random.default_rng(0).permutation(len(ids))]


def ties(graph: Graph, ids: list[str], relations: Sequence[str], most: int = MOST_TIES) -> list[list[str]]:
    """Pairs of ids: the strongest ties of each relation among `ids`, `most` in all."""
    names = stored_names(relations)
    return [
        pair
        for name in names
        for pair in graph.read(statement("relations/strongest", MENTIONED=name), ids=ids, limit=most // len(names))[0][
            "ties"
        ]
    ]
