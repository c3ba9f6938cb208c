"""What an annotator is shown of an account. None of it comes from a model or from other people's labels."""

from typing import Any

import streamlit as st

from cypher.graph import Graph, Row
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
        parts.tweets(graph, account["id"], TWEETS)
    return place
