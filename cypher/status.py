"""What the graph holds, and what can be made from it."""

from typing import Any

from cypher import labels, results
from cypher.graph import Graph
from cypher.progress import step
from cypher.schema import RELATIONS, RELATIONSHIPS
from cypher.statements import statement


def ensure_schema(graph: Graph) -> None:
    """Make the constraints and indexes that are missing, and wait until they can be used."""
    with graph.session(write=True) as session:
        with session.begin_transaction() as transaction:  # one transaction builds them in one pass over the store
            for command in statement("store/schema").split(";")[:-1]:
                transaction.run(command).consume()
        session.run(statement("store/await_indexes")).consume()


def ensure_text_index(graph: Graph) -> None:
    """The full-text index is made at the first search, so that loads which are never searched do not pay for it."""
    if not graph.read(statement("store/has_text_index")):
        with graph.project.lock(), step("Indexing the tweets' text (once)"):
            graph.write_in_batches(statement("store/text_index"))
            graph.write_in_batches(statement("store/await_indexes"))


def relationship_counts(graph: Graph) -> dict[str, int]:
    names = dict.fromkeys([*RELATIONSHIPS, *(relation.stored_as for relation in RELATIONS)])
    return {name: graph.read(statement("store/count_relationships", FOLLOWS=name))[0]["count"] for name in names}


def label_counts(graph: Graph, task: str) -> dict[str, int]:
    return {row["value"]: row["accounts"] for row in graph.read(statement("store/tally"), key=f"label_{task}")}


def describe(graph: Graph) -> dict[str, Any]:
    """Counts of everything loaded, the relations and features that it supports, and the labels."""
    counts = graph.read(statement("store/overview"))[0]
    relationships = relationship_counts(graph)
    projection = results.read(graph, "projection")
    state = "none" if not projection else "stale" if projection["stale"] else "current"
    return counts | {
        "relationships": {name: relationships[name] for name in RELATIONSHIPS},
        "unfinished_load": graph.project.has_unfinished_load(),
        "projection": state,
        "out_of_date": results.out_of_date(graph),
        "relations": {
            relation.name: {
                "supported": relationships[relation.made_from] > 0,
                "edges": relationships[relation.stored_as],
            }
            for relation in RELATIONS
        },
        "features": {
            "profile": counts["profiles"] > 0,
            "text": counts["tweets"] > 0,
            "timing": counts["first_tweet"] is not None,
        },
        "labels": {task: label_counts(graph, task) for task in labels.tasks(graph.project)},
    }
