"""What the graph holds, and what can be made from it."""

import re
from contextlib import suppress
from threading import Event, Thread
from typing import Any

from cypher import labels
from cypher.errors import FlocklensError
from cypher.graph import Graph, Row
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.results import ledger
from cypher.schema import RELATIONS, RELATIONSHIPS


def ensure_schema(graph: Graph) -> None:
    """Make the constraints and indexes that are missing, and wait until they can be used."""
    _make_indexes(graph, "database/schema", "Indexing")


def ensure_search_indexes(graph: Graph) -> None:
    """These are made when first wanted, so that loads which are never searched do not pay for them."""
    _make_indexes(graph, "database/search_indexes", "Indexing the tweets for searches (once)")


def _make_indexes(graph: Graph, name: str, description: str) -> None:
    commands = statement(name).split(";")[:-1]
    names = re.findall(r"flocklens_\w+", " ".join(commands))

    def state() -> Row:
        return graph.read(statement("database/index_progress"), names=names)[0]

    def watch() -> None:
        percent = 0
        with suppress(FlocklensError):  # the same trouble reaches the other thread
            while not made.wait(2):
                before, percent = percent, max(percent, state()["percent"])
                advance(percent - before)

    if state()["ready"] == len(names):
        return
    with step(description, 100 * len(names)) as advance, graph.session(write=True) as session:
        made, watcher = Event(), Thread(target=watch)
        watcher.start()
        try:
            with session.begin_transaction() as transaction:  # one transaction builds them in one pass over the store
                for command in commands:
                    transaction.run(command).consume()
            session.run(statement("database/await_indexes")).consume()
        finally:
            made.set()
            watcher.join()


def relationship_counts(graph: Graph) -> dict[str, int]:
    names = dict.fromkeys([*RELATIONSHIPS, *(relation.stored_as for relation in RELATIONS)])
    return {name: graph.read(statement("database/count_relationships", FOLLOWS=name))[0]["count"] for name in names}


def tally(graph: Graph, key: str) -> dict[str, int]:
    """How many accounts have each value of a property."""
    return {row["value"]: row["accounts"] for row in graph.read(statement("accounts/tally"), key=key)}


def describe(graph: Graph) -> dict[str, Any]:
    """Counts of everything loaded, the relations and features that it supports, and the labels."""
    counts = graph.read(statement("database/overview"))[0]
    relationships = relationship_counts(graph)
    projection = ledger.read(graph, "projection")
    state = "none" if not projection else "stale" if projection["stale"] else "current"
    return counts | {
        "relationships": {name: relationships[name] for name in RELATIONSHIPS},
        "unfinished_load": graph.project.has_unfinished_load(),
        "projection": state,
        "out_of_date": ledger.out_of_date(graph),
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
        "labels": {task: tally(graph, f"label_{task}") for task in labels.labelled_tasks(graph.project)},
    }
