"""What an annotator is shown of an account. None of it comes from a model or from other people's labels."""

from typing import Any

import streamlit as st

from cypher.graph import Graph, Row, accounts
from dashboard import markup, parts

TWEETS = 25


def show(graph: Graph, account: Row, *remarks: Any) -> Any:
    """Show the profile and the tweets, and return an empty container under the profile."""
    left, right = st.columns([2, 3], gap="medium")
    with left:
        with st.container(border=True, key="account"):
            parts.profile(account)
            markup.remark(*remarks)
        place = st.container()
        parts.rhythm(graph, account["id"])
    with right.card("Newest tweets"):
        tweets = accounts.timeline(graph, account["id"], TWEETS)
        markup.show(
            markup.block("tall", markup.posts(tweets, author=False))
            if tweets
            else markup.quiet("No tweet of this account was collected.")
        )
    return place


def names(graph: Graph, ids: list[str]) -> dict[str, str]:
    handles = accounts.screen_names(graph, ids)
    return {id: markup.name_of({"id": id, "screen_name": handles.get(id)}) for id in ids}
