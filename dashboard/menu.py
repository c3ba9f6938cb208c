"""The pages, grouped in the sidebar by the question that they answer."""

from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import streamlit as st

from analytics.findings import FINDINGS
from dashboard import markup

# The modules of dashboard/views. Each has an ICON and `show`, and perhaps a TITLE.
_GROUPED = {
    "": ["overview", "data", "report"],
    "What was said?": ["stories", "posts"],
    "Who said it?": ["clusters", "sides", "account"],
    "Is it organised?": ["rings", "signs"],
    "Ask your own question": ["label", "predictions", "studies", "console"],
}
_GROUPED["More findings"] = [kind.KIND for kind in FINDINGS if not any(kind.KIND in v for v in _GROUPED.values())]
_SHOWN_ON = {"topics": "stories", "changes": "stories", "drivers": "clusters"}  # the findings that share another's page
VIEWS = {
    name: import_module(path)
    for names in _GROUPED.values()
    for name in names
    if find_spec(path := f"dashboard.views.{name}")
}


def title_of(view: str) -> str:
    return getattr(VIEWS[view], "TITLE", view.capitalize())


def page_of(kind: str) -> str | None:
    """The page that shows a kind of finding."""
    return page if (page := _SHOWN_ON.get(kind, kind)) in VIEWS else None


def show(pages: Mapping[str, Any], query: dict[str, str] | None) -> None:
    """`pages` has Streamlit's page for each of the VIEWS."""
    for question, names in _GROUPED.items():
        if question and not pages.keys().isdisjoint(names):
            markup.show(question, kind="menu")
        for page in filter(None, map(pages.get, names)):
            st.page_link(page, width="stretch", query_params=query)
