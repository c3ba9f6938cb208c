"""The collection at a glance. It takes several scans of the tweets, so the project keeps it until they change."""

from typing import Any

from cypher.graph import Graph, in_parallel
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.query.analyst import plain

SHOWN = 10
QUERIES = {
    "hashtags": "library/top_hashtags",
    "domains": "library/top_domains",
    "counts": "database/overview",
    "days": "library/daily_volume",
    "languages": "library/languages",
}


def read(graph: Graph) -> dict[str, Any]:
    """The rows of each of `QUERIES`."""
    # The size tells of writes that went round Flocklens, and of a load that is under way.
    key = [graph.revision(), graph.read(statement("database/size"))[0]["nodes"], graph.project.has_unfinished_load()]
    kept = graph.project.get("summary")
    if not kept or kept["of"] != key:
        kept = {"of": key}
        with step("Summing up the collection", len(QUERIES)) as advance:
            found = in_parallel(lambda name: plain(graph.read(statement(name), limit=SHOWN)), QUERIES.values())
            for name, rows in zip(QUERIES, found, strict=True):
                kept[name] = rows
                advance(1)
        graph.project.put("summary", kept)
    return kept
