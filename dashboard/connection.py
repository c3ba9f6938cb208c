"""The app's connection to the graph, which records the queries that a page has sent."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from cypher.errors import Stopped
from cypher.graph import Graph, Row, external_uri
from cypher.project import Project
from cypher.server import LocalServer

_page = threading.local()  # Streamlit runs each view on a thread of its own


class _Recorded(Graph):
    def read(self, query: str, /, **parameters: Any) -> list[Row]:
        note(query, parameters)
        return super().read(query, **parameters)


def note(query: str, parameters: Row) -> None:
    getattr(_page, "queries", {}).setdefault(query, parameters)


@contextmanager
def recording() -> Iterator[dict[str, Row]]:
    """Record this thread's read queries, with their first parameters. A nested recording hides its queries."""
    outer, _page.queries = getattr(_page, "queries", {}), {}
    try:
        yield _page.queries
    finally:
        _page.queries = outer


@st.cache_resource(max_entries=1, show_spinner=False, on_release=lambda graph: graph.driver.close())
def _connect(server: str) -> Graph:
    return _Recorded(Project(), start=False)  # an open tab must not undo `cypher stop`


def graph() -> Graph:
    return _connect(external_uri() or repr(LocalServer(Project()).running()))


def answers() -> bool:
    try:
        graph().read("RETURN 1")
    except Stopped:
        return False
    return True
