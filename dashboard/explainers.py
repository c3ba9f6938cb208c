"""Keeps the latest models ready to give reasons, since reading one takes seconds."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import streamlit as st

from cypher.graph import Graph

if TYPE_CHECKING:
    from analytics.reasons import Explainer

KEPT = 2


@st.cache_resource(max_entries=KEPT, show_spinner=False, on_release=lambda kept: kept[1].close())
def _read(_graph: Graph, task: str, model: str, data: str) -> tuple["Explainer", ExitStack]:
    from analytics.predictions import explaining  # this brings in torch

    stack = ExitStack()
    return stack.enter_context(explaining(_graph, task)), stack


def get(graph: Graph, record: dict[str, Any]) -> "Explainer":
    """`record` is that of a task's predictions."""
    return _read(graph, record["task"], record["id"], record["revisions"]["data"])[0]
