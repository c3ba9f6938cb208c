"""The ids of clusters and rings, which carry over from one result to the next. `key` is `cluster` or `ring`.

The graph takes new ids in several transactions, so a stopped write leaves a mix of old and new ones. The old ones are
therefore saved before the write, and the next run reads the saved ones until a write has been completed.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from sqlite3 import Connection

from cypher.graph import Graph
from cypher.project import Project, state
from cypher.project.state import Memberships


def completed(graph: Graph, key: str, reserved: int | None = None) -> Memberships:
    """The ids as the last completed write left them. `reserved` counts only if no write was stopped since."""
    if saved := state.SAVED_MEMBERSHIPS.get(graph.project, key):
        return saved
    # Earlier releases saved no ids. A write that one of them left unfinished shows as ids above the last recorded.
    last = state.LAST_ID.get(graph.project, key)
    numbers = {account: number for account, number in graph.user_property(key).items() if number <= last}
    return Memberships(numbers, last, reserved if reserved and reserved <= last else None)


def begin(graph: Graph, key: str, reserved: int | None = None) -> Memberships:
    """Save and return the completed ids. Hold the project's lock from here until `finish`."""
    graph.project.require_finished_loads()  # a stopped erasure has left its accounts in the graph
    earlier = completed(graph, key, reserved)
    state.SAVED_MEMBERSHIPS.put(graph.project, earlier, key)
    return earlier


def assign(earlier: Memberships, groups: Sequence[Collection[str]]) -> list[int]:
    """An id for each group. A group that holds most of an earlier group's members takes its id; others get new ones."""
    number_of = {account: number for account, number in earlier.numbers.items() if number != earlier.reserved}
    sizes = Counter(number_of.values())
    overlaps = Counter(
        (at, number_of[account]) for at, group in enumerate(groups) for account in group if account in number_of
    )
    numbers: dict[int, int] = {}
    for (at, number), overlap in overlaps.most_common():
        if 2 * overlap > sizes[number]:
            numbers.setdefault(at, number)
    fresh = [at for at in range(len(groups)) if at not in numbers]
    numbers |= {at: number for number, at in enumerate(fresh, earlier.last + 1)}
    return [numbers[at] for at in range(len(groups))]


def finish(project: Project, key: str, numbers: Sequence[int]) -> None:
    """Call this when all the ids are in the graph. No later group gets one of them as a new id."""
    with project.database() as db:
        state.LAST_ID.put(db, max([state.LAST_ID.get(db, key), *numbers]), key)
        state.SAVED_MEMBERSHIPS.clear(db, key)


def erase(db: Connection, accounts: Collection[str]) -> None:
    for key in state.SAVED_MEMBERSHIPS.names(db):
        if saved := state.SAVED_MEMBERSHIPS.get(db, key):
            others = {account: number for account, number in saved.numbers.items() if account not in accounts}
            state.SAVED_MEMBERSHIPS.put(db, replace(saved, numbers=others), key)
