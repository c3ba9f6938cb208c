"""A summary of the collection. It takes several scans of the tweets, so it is cached until they change."""

from cypher.graph import Graph, Row, in_parallel
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.query.analyst import plain
from cypher.results import ledger
from cypher.results.records import Summary
from cypher.serialise import from_json

SHOWN = 10  # rows of each ranking
QUERIES = {
    "hashtags": "library/top_hashtags",
    "domains": "library/top_domains",
    "counts": "database/overview",
    "days": "library/daily_volume",
    "languages": "library/languages",
}


def read(graph: Graph) -> Summary:
    return ledger.cached(graph, Summary, lambda: _measure(graph), "data", "size", "load")


def _measure(graph: Graph) -> Summary:
    rows: Row = {}
    with step("Summing up the collection", len(QUERIES)) as advance:
        found = in_parallel(lambda name: plain(graph.read(statement(name), limit=SHOWN)), QUERIES.values())
        for name, some in zip(QUERIES, found, strict=True):
            rows[name] = some
            advance(1)
    return from_json(Summary, rows)
