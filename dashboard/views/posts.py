"""Searches the posts."""

from itertools import islice

import streamlit as st

from analytics.explore import search
from analytics.explore.search import Matches, Search
from cypher.graph import accounts
from cypher.period import Period
from dashboard import charts, markup, parts
from dashboard.context import Context

SHOWN = 20
RANKED = 8


def show(context: Context) -> None:
    parts.heading("Posts")
    wanted = _form()
    if not wanted:
        markup.notice(
            "Search by words, a hashtag, a link or dates. The page's address keeps the search, so you can share it."
        )
        return
    with st.spinner("Searching..."):
        found = search.find(context.graph, wanted)
    if not found.tweets:
        markup.notice("No post matches.")
        return
    if found.cut:
        markup.notice(
            f"More than {len(found.tweets):,} posts match. This page describes that many of them, which are no random "
            "sample. Narrow the search, by dates for instance.",
            "warning",
        )
    left, right = st.columns([3, 2], gap="medium")
    by = markup.counted(len(found.accounts), "account")
    with left.card(f"{markup.counted(len(found.tweets), 'post')} by {by}") as card:
        with card.header_extras:
            order = st.segmented_control(
                "Order", ["Oldest", "Newest"], default="Oldest", required=True, label_visibility="collapsed"
            )
        place = st.container()
        skip = parts.paged(len(found.tweets), SHOWN, f"{wanted} {order}")
        with place:
            markup.show(
                markup.posts(accounts.posts(context.graph, found.page(skip, SHOWN, newest_first=order == "Newest")))
            )
    with right:
        _summary(context, found)


def _form() -> Search:
    words, hashtag, link, since, until = st.columns([3, 2, 2, 1.5, 1.5])
    dates = {
        "value": None,
        "format": "YYYY-MM-DD",
        "bind": "query-params",
        "min_value": "2006-01-01",
        "max_value": "2099-12-31",
    }
    days = [column.date_input(name.title(), key=name, **dates) for column, name in ((since, "from"), (until, "to"))]  # type: ignore[call-overload]
    return Search(
        words.text_input("Words", key="words", bind="query-params", placeholder='All of these, or "a phrase"'),
        hashtag.text_input("Hashtag", key="hashtag", bind="query-params"),
        link.text_input("Link", key="link", bind="query-params", placeholder="A site or an address"),
        Period.of(*(day and day.isoformat() for day in days)),
        st.toggle("With retweets", True, key="retweets", bind="query-params"),
    )


def _summary(context: Context, found: Matches) -> None:
    if found.days:
        with st.card("When", caption="Posts a day, in UTC", height="content"):
            charts.daily(found.days)
    with st.card("Who posted most", height="content"):
        most = dict(islice(found.accounts.items(), RANKED))
        names = accounts.screen_names(context.graph, list(most))
        markup.show(
            markup.ranking(
                (markup.account({"id": id, "screen_name": names.get(id)}), count) for id, count in most.items()
            )
        )
    if context.clusters:
        with st.card("In which clusters", height="content"):
            context.warn_if_stale(context.clusters)
            rows = list(islice(found.clusters.items(), RANKED))
            colours = [context.cluster_colours.get(number) for number, _ in rows]
            markup.show(
                markup.ranking(((context.cluster(number) or "No cluster", count) for number, count in rows), colours)
            )
