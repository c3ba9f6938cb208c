"""What every method of a project needs: its folder, and a connection to its graph."""

import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

import cypher.project
from cypher.graph import Graph
from cypher.period import Period
from cypher.results.scope import Scope

Accounts = (
    str | os.PathLike[str] | Iterable[Any] | None
)  # a file, a Cypher query, or a list or column of ids or handles
Time = str | date | None  # a date or a time, in UTC unless it has a zone


class DataWarning(UserWarning):
    """An answer needs care: it rests on missing data, for example, or on a result that is out of date."""


class Base:
    def __init__(self, store: cypher.project.Project) -> None:
        self._store = store
        self._test_sets: dict[str, list[str]] = {}  # by task: the ids in the test mask of the last `to_pyg`
        self._node_ids: list[str] = []  # the users of the last `to_pyg`, in its order

    @property
    def path(self) -> Path:
        """The project's folder."""
        return self._store.path

    def graph(self) -> Graph:
        """A connection to the project's Neo4j, for a `with` block. Its `driver` is the official one."""
        return Graph(self._store)

    @contextmanager
    def _analysing(self) -> Iterator[Graph]:
        with self.graph() as graph:
            yield graph
        self._warn(filter(None, [self._store.rejects_warning()]))

    def _warn(self, notices: Iterable[object]) -> None:
        for notice in notices:
            warnings.warn(str(notice), DataWarning, stacklevel=3)


def scope(graph: Graph, accounts: Accounts, without_feeds: bool = False, key: str = "") -> Scope | None:
    from analytics.scope import choose

    return choose(graph, accounts, without_feeds, key)


def period(since: Time, until: Time) -> Period:
    return Period.of(*(end.isoformat() if isinstance(end, date) else end for end in (since, until)))
