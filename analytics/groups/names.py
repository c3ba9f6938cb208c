"""Looks up what accounts are called."""

from collections.abc import Iterable

from analytics.groups.record import Account
from cypher.graph import Graph, accounts


def named(graph: Graph, ids: Iterable[str]) -> dict[str, Account]:
    """Each account by its id, with its handle or, if it has none, its display name."""
    found = {id: Account(id, None) for id in ids}
    for id, handle, name in accounts.properties(graph, list(found), "id", "screen_name", "name"):
        found[id] = Account(id, handle, display_name=None if handle else name)
    return found
