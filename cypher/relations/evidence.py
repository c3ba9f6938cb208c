"""What lies behind a tie in a relation that was defined or loaded. The query `why_linked` covers the built-in ones."""

from collections.abc import Iterator
from itertools import groupby

from neo4j.graph import Node

from cypher import relations
from cypher.graph import Graph, Row, accounts
from cypher.graph.statements import statement
from cypher.period import Period
from cypher.query import analyst
from cypher.query.console import caption
from cypher.relations import definitions
from cypher.schema import TIED_TO

_EMPTY = dict.fromkeys(("item", "account", "screen_name", "tweet", "text", "other_tweet", "other_text", "gap_seconds"))


def between(graph: Graph, pair: list[str], period: Period, limit: int) -> Iterator[Row]:
    """Rows like those of `why_linked`: one for each shared `item`, or one with a `weight` for each direction."""
    defined = {relation.name: relation for relation in relations.own(graph.project) if relation.query}
    types = [TIED_TO, *(relation.stored_as for relation in defined.values())]
    edges = graph.read(statement("relations/between"), pair=pair, types=types)
    for name, group in groupby(edges, key=lambda edge: edge["relation"]):
        rows = list(group)
        total = len(rows)
        if name in defined and not defined[name].directed:
            total, rows = _shared_items(graph, definitions.text_of(defined[name]), pair, period, limit)
        yield from ({"relation": name, "total": total, "time": None} | _EMPTY | row for row in rows)


def _shared_items(graph: Graph, text: str, pair: list[str], period: Period, limit: int) -> tuple[int, list[Row]]:
    definitions.require_read_only(graph, text)
    (found,) = definitions.read(graph, "shared_items", text, "account", pair, period, pair=pair, limit=limit)
    posts = [item["id"] if isinstance(item, Node) and "Tweet" in item.labels else None for item in found["items"]]
    known = {row["tweet"]: row for row in accounts.posts(graph, list(filter(None, posts)))}
    return found["total"], [
        {key: known[post][key] for key in ("tweet", "time", "text", "account", "screen_name")}
        if post in known
        else {"item": _name(analyst.plain(item))}
        for item, post in zip(found["items"], posts, strict=True)
    ]


def _name(item: object) -> str:
    if isinstance(item, list):
        return ", ".join(map(_name, item))
    if isinstance(item, dict) and "_labels" in item:
        return f"#{item['tag']}" if "tag" in item else item.get("title") or caption(item)
    return str(item)
