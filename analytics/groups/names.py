"""Looks up what accounts are called."""

from collections.abc import Iterable

from analytics.groups.record import Account
from cypher.graph import Graph, batches
from cypher.graph.statements import statement

IDS_PER_QUERY = 50_000


def named(graph: Graph, ids: Iterable[str]) -> dict[str, Account]:
    """Each account by its id, with its handle or, if it has none, its display name."""
    found = {id: Account(id, None) for id in ids}
    for batch in batches(list(found), IDS_PER_QUERY):
        (result,) = graph.read(statement("accounts/properties"), ids=batch, keys=["id", "screen_name", "name"])
        found |= {id: Account(id, handle, display_name=None if handle else name) for id, handle, name in result["rows"]}
    return found
