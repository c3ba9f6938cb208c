"""Searches the posts."""

from itertools import islice

import streamlit as st
from markupsafe import Markup

from analytics.clusters.record import Clusters
from analytics.explore import search, volume
from analytics.explore.coverage.method import make_coverage
from analytics.explore.search import Matches
from cypher.graph import Row
from cypher.period import DAY
from cypher.query.posts import Search
from cypher.results.ledger import fingerprint
from cypher.wording import counted
from dashboard import address, charts, connection, downloads, markup, parts
from dashboard.context import Context

ICON = "search"
SHOWN = 20
RANKED = 8
# Each order's name in the address, its label, and the property that it sorts by.
ORDERS = {
    "oldest": ("Oldest first", "oldest"),
    "newest": ("Newest first", "newest"),
    "retweets": ("Most retweets", "retweet_count"),
    "likes": ("Most likes", "favorite_count"),
    "replies": ("Most replies", "reply_count"),
    "quotes": ("Most quotes", "quote_count"),
}
COUNTS = {"retweets": "retweet", "likes": "like", "replies": "reply", "quotes": "quote"}


def show(context: Context) -> None:
    parts.heading("Posts")
    wanted = _form()
    if not wanted:
        markup.notice(
            "Search by words, a hashtag, a link or dates. The page's address keeps the search, so you can share it."
        )
        return
    found = _find(context, wanted)
    if not found.tweets:
        markup.notice(" ".join(["No post matches.", *search.advice(context.graph, wanted)]))
        return
    if found.cut:
        which = (
            "that many, the first in this order"
            if wanted.order
            else "that many, and they are not a random sample. Choose an order to decide which"
        )
        markup.notice(f"More than {len(found.tweets):,} posts match. This page covers only {which}.", "warning")
    if found.times:
        _when(context, found)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _list(context, found)
    with right:
        _summary(context, found)


def _find(context: Context, wanted: Search) -> Matches:
    """The tab keeps its last search, so that turning a page does not run it again."""
    key = wanted, fingerprint(context.graph.project)
    if st.session_state.get("search", (None,))[0] != key:
        with st.spinner("Searching..."), connection.recording() as queries:
            st.session_state["search"] = key, search.find(context.graph, wanted), queries
    _, found, queries = st.session_state["search"]
    for query, parameters in queries.items():
        connection.note(query, parameters)
    return found


def _form() -> Search:
    with st.container(horizontal=True):
        words = st.text_input("Words", placeholder='words, "a phrase", this OR that, -without', **address.text("words"))
        hashtag = st.text_input("Hashtag", width=200, **address.text("hashtag"))
        link = st.text_input("Link", width=240, placeholder="A site or an address", **address.text("link"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        since, until = st.container(width=150), st.container(width=150)
        choice = address.choice("order", ORDERS)
        order = st.selectbox(
            "Order", ORDERS, None, lambda name: ORDERS[name][0], placeholder="Any", width=190, **choice
        )
        retweets = st.toggle("With retweets", **address.flag("retweets", True))
        embedded = st.toggle(
            "With originals",
            help="Also the posts that were not collected themselves, and are known only from a retweet or a quote.",
            **address.flag("originals"),
        )
    period = parts.period(since, until)
    return Search(words, hashtag, link, period, retweets, embedded, ORDERS[order][1] if order else None)


def _list(context: Context, found: Matches) -> None:
    graph, title = context.graph, f"{counted(len(found.tweets), 'post')} by {counted(len(found.accounts), 'account')}"

    def everything() -> downloads.Table:
        return downloads.of_records(search.rows(graph, found.tweets), search.COLUMNS)

    with st.card(title), parts.paged(len(found.tweets), SHOWN, "posts", everything) as skip:
        rows = search.rows(graph, found.tweets[skip : skip + SHOWN])
        if (order := address.get("order")) in COUNTS and not skip and rows[0][order] is None:
            markup.notice(f"No file gives a count of {order} for these posts, so they are not sorted.", "warning")
        markup.show(*map(_post, rows))


def _post(row: Row) -> Markup:
    counts = (f"{row[name]:,} {one if row[name] == 1 else name}" for name, one in COUNTS.items() if row[name])
    return markup.post(row, *counts)


def _when(context: Context, found: Matches) -> None:
    """Draw the posts over time, in bars shorter than a day if only some hours were collected."""
    with connection.recording():  # the Overview lists these queries
        bars = [found.within(each) for each in make_coverage(context.graph).bars]
    drawn = sum(sum(each.posts) for each in bars)
    if not drawn or (len(bars) == 1 and bars[0].step >= DAY):
        with st.card("When", caption="Posts a day, in UTC"):
            charts.daily(volume.every_day(found.days))
        return
    caption = f"Posts per {bars[0].unit} of the time that was collected, in UTC"
    with st.card("When", caption=caption):
        charts.slices(bars, 170)
        if (outside := len(found.times) - drawn) > 0:
            markup.remark(f"Outside that time: {counted(outside, 'post')}.")


def _summary(context: Context, found: Matches) -> None:
    with st.card("Who posted most", height="content"):
        names = context.account_names(list(found.accounts)[:RANKED])
        rows = ((markup.link(name, "account", id=id), found.accounts[id]) for id, name in names.items())
        markup.show(markup.ranking(rows))
    if context.result(Clusters):
        with st.card("In which clusters", height="content"):
            context.warn_if_stale(Clusters)
            top = dict(islice(found.clusters.items(), RANKED))
            ranked = ((context.cluster(number) or "No cluster", count) for number, count in top.items())
            markup.show(markup.ranking(ranked, [context.cluster_colours.get(number) for number in top]))
