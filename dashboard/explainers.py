"""Caches the latest models' explainers, since opening one takes a second or more."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

import streamlit as st

from analytics.training.record import Predictions
from cypher.graph import Graph

if TYPE_CHECKING:
    from analytics.training.reasons import Explainer

MAX_CACHED = 2
LARGE_MODEL = 200_000  # accounts. Only one model of this size is kept, since each takes over a gigabyte.
_latest: list[str] = []


@st.cache_resource(max_entries=MAX_CACHED, show_spinner=False, on_release=lambda kept: kept[1].close())
def _read(_graph: Graph, task: str, model: str, sources: str) -> tuple["Explainer", ExitStack]:
    from analytics.training.predictions import explaining

    stack = ExitStack()
    return stack.enter_context(explaining(_graph, task)), stack


def get(graph: Graph, predictions: Predictions) -> "Explainer":
    key = [predictions.task, predictions.id, repr(predictions.sources)]
    if predictions.predicted > LARGE_MODEL and key != _latest:
        _read.clear()
    _latest[:] = key
    return _read(graph, *key)[0]
