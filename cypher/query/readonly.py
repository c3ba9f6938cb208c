"""Decides from a query's plan whether it only reads the graph.

A READ session refuses writes, but still runs LOAD CSV, ends other people's transactions and lists users and settings.
"""

import re
from collections.abc import Iterator
from typing import Any

import neo4j

from cypher.errors import FlocklensError, Option

REFUSED_OPERATORS = {
    "LoadCSV": "LOAD CSV",
    "TerminateTransactions": "TERMINATE TRANSACTIONS",
    "ShowTransactions": "SHOW TRANSACTIONS",
    "ShowSettings": "SHOW SETTINGS",
}

# Procedures are allowed by name, because a plug-in's can call itself read-only and still open files or hosts.
ALLOWED_PROCEDURES = {
    "db.labels",
    "db.propertyKeys",
    "db.relationshipTypes",
    "db.schema.nodeTypeProperties",
    "db.schema.relTypeProperties",
    "db.schema.visualization",
    "db.index.fulltext.queryNodes",
    "db.index.fulltext.queryRelationships",
}
_PLACE = re.compile(r"\(line (\d+), column (\d+) \(offset: \d+\)\)")


class NotReadOnly(FlocklensError):
    def __init__(self, reason: str) -> None:
        self.reason = reason
        cause = f"This query is not read-only: {reason}. Only a query that is run with "
        super().__init__(cause, Option("write"), " may do that.")


def require_read_only(session: neo4j.Session, query: str, parameters: dict[str, Any]) -> None:
    if not query.strip():
        raise FlocklensError("The query is empty.")
    try:
        summary = session.run(f"EXPLAIN\n{query}", parameters).consume()
    except neo4j.exceptions.ClientError as error:
        # Neo4j's line numbers include the EXPLAIN that was added.
        message, placed = _PLACE.subn(lambda at: f"(line {int(at[1]) - 1}, column {at[2]})", error.message or "")
        if placed:
            raise FlocklensError(f"Neo4j says: {message}") from error
        raise
    if summary.query_type != "r" or summary.plan is None:
        raise NotReadOnly("it writes to the graph or administers the server")
    for operator in _operators(summary.plan):
        kind = operator["operatorType"].partition("@")[0]
        if kind in REFUSED_OPERATORS:
            raise NotReadOnly(f"it uses {REFUSED_OPERATORS[kind]}")
        if kind == "ProcedureCall":
            procedure = operator["args"]["Details"].partition("(")[0]
            if procedure not in ALLOWED_PROCEDURES:
                raise NotReadOnly(f"it calls {procedure}")


def _operators(plan: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield plan
    for child in plan.get("children", ()):
        yield from _operators(child)
