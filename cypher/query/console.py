"""Runs a read-only query with a row limit and a deadline, so that a page never hangs on it."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from neo4j import exceptions
from neo4j import graph as neo4j_graph

from cypher import relations
from cypher.errors import FlocklensError, Message
from cypher.graph import Graph, Row, accounts
from cypher.graph.statements import statement
from cypher.query import missing
from cypher.query.analyst import checked_session, plain_rows

# The columns by which named queries give a tie (the two accounts' ids, and its name), with that tie's direction.
PAIRS = {("from_id", "to_id", "relation"): "out", ("a", "b", "kind"): "both"}


@dataclass
class Answer:
    columns: list[str]
    rows: list[Row]
    cut: bool  # there were more rows
    nodes: dict[str, tuple[str, str]] = field(default_factory=dict)  # each node's label and caption
    links: dict[tuple[str, str, str], bool] = field(default_factory=dict)  # by (from, to, type): is it directed?
    missing: list[Message] = field(default_factory=list)


def ask(graph: Graph, text: str, parameters: Row | None = None, limit: int = 1000, seconds: float = 10) -> Answer:
    """`text` is always Cypher, never the name of a file."""
    answer: Future[Answer] = Future()

    def work() -> None:
        try:
            answer.set_result(_ask(graph, text, parameters or {}, limit, seconds))
        except Exception as error:
            answer.set_exception(error)

    # Neo4j looks at the time only between rows, so one long expression can outlast its own deadline.
    threading.Thread(target=work, daemon=True).start()
    try:
        return answer.result(seconds)
    except TimeoutError:
        raise FlocklensError(
            f"The query was given up after {seconds:g} seconds. Narrow it, or allow more time."
        ) from None


def _ask(graph: Graph, text: str, parameters: Row, limit: int, seconds: float) -> Answer:
    with checked_session(graph, text, parameters) as session:
        try:
            with session.begin_transaction(timeout=seconds) as transaction:
                result = transaction.run(text, parameters)
                columns, records = list(result.keys()), list(islice(result, limit + 1))
                transaction.rollback()
        except exceptions.ClientError as error:
            if "TimedOut" in (error.code or ""):
                raise TimeoutError from error
            raise
    rows = plain_rows(columns, records[:limit])
    answer = Answer(columns, rows, cut=len(records) > limit, missing=missing.explain(graph, text, parameters, rows))
    _add_entities(answer, [list(record) for record in records[:limit]])
    if not answer.nodes:
        _add_accounts(graph, answer, parameters)
    elif bare := [key for key, (_, name) in answer.nodes.items() if not name]:  # a relationship comes without its ends
        _add_entities(answer, graph.read(statement("database/nodes"), ids=bare))
    undirected = {"COORDINATED", *(each.stored_as for each in relations.of(graph.project) if not each.directed)}
    answer.links = {link: is_directed and link[2] not in undirected for link, is_directed in answer.links.items()}
    return answer


def caption(node: Row) -> str:
    names = (node.get("screen_name") and f"@{node['screen_name']}", *map(node.get, ("tag", "url", "text", "id")))
    return str(next(filter(None, names), ""))


def _add_entities(answer: Answer, value: Any) -> None:
    if isinstance(value, neo4j_graph.Node):
        answer.nodes[value.element_id] = (min(value.labels, default="Other"), caption(dict(value)))
    elif isinstance(value, neo4j_graph.Relationship):
        start, end = (node.element_id for node in value.nodes if node is not None)
        answer.links[start, end, value.type] = True
        _add_entities(answer, list(value.nodes))
    elif isinstance(value, neo4j_graph.Path):
        _add_entities(answer, [*value.nodes, *value.relationships])
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            _add_entities(answer, item)


def _add_accounts(graph: Graph, answer: Answer, parameters: Row) -> None:
    """Named queries return accounts as ids: in pairs, or as the neighbours of the account asked about."""
    for row in answer.rows:
        ties = [(*map(row.get, pair), direction) for pair, direction in PAIRS.items()]
        ties.append((parameters.get("account"), row.get("id"), row.get("relation"), row.get("direction")))
        for a, b, kind, direction in ties:
            if isinstance(a, str) and isinstance(b, str):
                start, end = (b, a) if direction == "in" else (a, b)
                answer.links[start, end, str(kind or "")] = direction in ("in", "out")
    ids = list(dict.fromkeys(id for a, b, _ in answer.links for id in (a, b)))
    names = accounts.screen_names(graph, ids)
    answer.nodes = {id: ("User", caption({"id": id, "screen_name": names.get(id)})) for id in ids}
