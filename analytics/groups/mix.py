"""Counts the labels and predictions in each cluster or ring."""

from dataclasses import replace
from typing import TypeVar

from analytics.groups.record import Group, Mix
from cypher import labels
from cypher.graph import Graph, accounts
from cypher.labels import tasks

G = TypeVar("G", bound=Group)


def with_mix(graph: Graph, groups: list[G], key: str) -> list[G]:
    """With each group's labels and predictions as they are now. They are counts, not prevalences."""
    labels.catch_up(graph)
    names = tasks.names(graph.project)
    counts = {(of, task): accounts.crosstab(graph, key, f"{of}_{task}") for of in ("label", "pred") for task in names}

    def mix(of: str, number: int) -> Mix:
        return {task: counts[of, task][number] for task in names if number in counts[of, task]}

    return [replace(g, labels=mix("label", getattr(g, key)), predictions=mix("pred", getattr(g, key))) for g in groups]
