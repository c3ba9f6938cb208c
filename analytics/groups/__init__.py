"""What clusters and rings have in common: a profile, and a mix of labels and predictions."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from cypher import labels
from cypher.graph import Graph, accounts
from cypher.labels import tasks
from cypher.project import Project
from cypher.results import ledger
from cypher.results.groups import Clusters, Group, Mix

G = TypeVar("G", bound=Group)
T = TypeVar("T")


def without_gathered(project: Project, items: Iterable[T], cluster_of: Callable[[T], int]) -> list[T]:
    """The id under which tiny clusters are gathered is no community, so nothing is said of it."""
    stored = ledger.stored(project, Clusters)
    return [item for item in items if not stored or cluster_of(item) != stored.gathered]


def with_mix(graph: Graph, groups: list[G], key: str) -> list[G]:
    """With each group's labels and predictions as they are now. They are counts, not prevalences."""
    labels.catch_up(graph)
    names = tasks.names(graph.project)
    counts = {(of, task): accounts.crosstab(graph, key, f"{of}_{task}") for of in ("label", "pred") for task in names}

    def mix(of: str, number: int) -> Mix:
        return {task: counts[of, task][number] for task in names if number in counts[of, task]}

    return [replace(g, labels=mix("label", getattr(g, key)), predictions=mix("pred", getattr(g, key))) for g in groups]
