"""The graph's constraints and indexes."""

import re
from contextlib import suppress
from threading import Event, Thread

from cypher.errors import FlocklensError
from cypher.graph import Graph, Row
from cypher.graph.statements import statement
from cypher.output.progress import step


def ensure_schema(graph: Graph) -> None:
    """Make the constraints and indexes that are missing, and wait until they can be used."""
    _make_indexes(graph, "database/schema", "Indexing")


def ensure_search_indexes(graph: Graph) -> None:
    """Make the search indexes at the first search, so that a project that is never searched does not pay for them."""
    _make_indexes(graph, "database/search_indexes", "Indexing the tweets for searches (once)")


def _make_indexes(graph: Graph, name: str, description: str) -> None:
    commands = statement(name).split(";")[:-1]
    names = re.findall(r"flocklens_\w+", " ".join(commands))

    def state() -> Row:
        return graph.read(statement("database/index_progress"), names=names)[0]

    def watch() -> None:
        percent = 0
        with suppress(FlocklensError):  # the main thread gets the same error, and reports it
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
