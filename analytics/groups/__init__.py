"""What clusters and rings have in common: ids that last, a profile, and a mix of labels and predictions."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from cypher import labels
from cypher.graph import Graph, accounts
from cypher.labels import tasks
from cypher.project import Project, state
from cypher.results import ledger
from cypher.results.groups import Clusters, Group, Mix

G = TypeVar("G", bound=Group)
T = TypeVar("T")


def renumber(graph: Graph, key: str, groups: Sequence[Collection[str]], reserved: int | None = None) -> list[int]:
    """An id for each group: that of the earlier `key` most of whose members it holds, else one never used before."""
    last = state.LAST_ID.get(graph.project, key)
    # Ids above the last are those of a run that was stopped. They are dealt again, as if it had not been.
    earlier = {account: number for account, number in graph.user_property(key).items() if number <= last}
    earlier = {account: number for account, number in earlier.items() if number != reserved}
    sizes = Counter(earlier.values())
    overlaps = Counter(
        (at, earlier[account]) for at, group in enumerate(groups) for account in group if account in earlier
    )
    numbers: dict[int, int] = {}
    for (at, number), overlap in overlaps.most_common():
        if 2 * overlap > sizes[number]:
            numbers.setdefault(at, number)
    fresh = [at for at in range(len(groups)) if at not in numbers]
    numbers |= {at: number for number, at in enumerate(fresh, last + 1)}
    return [numbers[at] for at in range(len(groups))]


def use_up(project: Project, key: str, numbers: Sequence[int]) -> None:
    """Once these ids are in the graph, `renumber` never deals them again."""
    state.LAST_ID.put(project, max([state.LAST_ID.get(project, key), *numbers]), key)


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
