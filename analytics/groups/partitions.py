"""The ways in which a project divides its accounts: into clusters, and into the sides of each task."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.clusters import names
from analytics.clusters.record import Clusters
from cypher.graph import Graph
from cypher.labels import tasks
from cypher.results import ledger


@dataclass(frozen=True)
class Partition:
    kind: str  # cluster or side
    titles: dict[str, str]  # by the cluster's number, largest first, or by the class
    group_of: np.ndarray  # for each account, its group's place in `titles`, or -1
    task: str | None = None


def partitions(graph: Graph, ids: pd.Index, join_families: bool = False) -> Iterator[Partition]:
    """A side is an account's label, or else its prediction. A joined family takes the number of its largest cluster."""

    def places(titles: dict[str, str], values: Mapping[str, object]) -> np.ndarray:
        return pd.Index(titles).get_indexer(pd.Series(values, dtype=object).astype(str).reindex(ids))

    if stored := ledger.stored(graph.project, Clusters):
        found = names.added(graph.project, stored)
        families = found.families if join_families else []
        head = {number: each.clusters[0] for each in families for number in each.clusters}
        groups = [(each.size, each.clusters[0], each.title) for each in families]
        groups += [(each.size, each.cluster, each.title) for each in found.communities if each.cluster not in head]
        titles = {str(number): title for _, number, title in sorted(groups, key=lambda group: -group[0])}
        clusters = {id: head.get(number, number) for id, number in graph.user_property("cluster").items()}
        yield Partition("cluster", titles, places(titles, clusters))
    for task in tasks.names(graph.project):
        titles = {name: f"{name} ({task})" for name in tasks.read(graph.project, task).classes}
        if sides := graph.user_property(f"pred_{task}") | graph.user_property(f"label_{task}"):
            yield Partition("side", titles, places(titles, sides), task)
