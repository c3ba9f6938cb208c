"""Counts the labels and predictions in each cluster or ring."""

from dataclasses import replace
from typing import Any, TypeVar

from analytics.groups.record import Group, Mix
from cypher import labels
from cypher.graph import Graph, accounts
from cypher.labels import tasks

G = TypeVar("G", bound=Group)


def with_mix(graph: Graph, groups: list[G], key: str) -> list[G]:
    """Add today's labels and predictions to each group. These are raw counts, not estimates of true shares."""
    labels.catch_up(graph)
    names = tasks.names(graph.project)
    labelled = {task: accounts.crosstab(graph, key, f"label_{task}") for task in names}
    predicted = {task: accounts.crosstab(graph, key, f"pred_{task}") for task in names}

    def mix(counts: dict[str, dict[Any, dict[str, int]]], group: G) -> Mix:
        return {task: counts[task][number] for task in names if (number := getattr(group, key)) in counts[task]}

    return [replace(group, labels=mix(labelled, group), predictions=mix(predicted, group)) for group in groups]
