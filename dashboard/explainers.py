"""Keeps the latest models ready to give reasons, since reading one takes seconds."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import streamlit as st

from cypher.graph import Graph

if TYPE_CHECKING:
    from analytics.training.reasons import Explainer

KEPT = 2
LARGE = 200_000  # accounts. Only one model of this size is kept, since each takes gigabytes.
_latest: list[str] = []


@st.cache_resource(max_entries=KEPT, show_spinner=False, on_release=lambda kept: kept[1].close())
def _read(_graph: Graph, task: str, model: str, data: str) -> tuple["Explainer", ExitStack]:
    from analytics.training.predictions import explaining

    stack = ExitStack()
    return stack.enter_context(explaining(_graph, task)), stack


def get(graph: Graph, record: dict[str, Any]) -> "Explainer":
    """`record` is that of a task's predictions."""
    key = [record["task"], record["id"], record["revisions"]["data"]]
    if record["predicted"] > LARGE and key != _latest:
        _read.clear()
    _latest[:] = key
    return _read(graph, *key)[0]
