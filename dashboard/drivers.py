"""The card of drivers, which the pages of clusters, sides and topics show."""

from typing import Any

import streamlit as st
from markupsafe import Markup

from analytics.drivers.method import make_drivers
from analytics.drivers.record import Driver
from analytics.text.excerpts import excerpt
from dashboard import downloads, markup
from dashboard.context import Context

LISTED = 10
CAPTION = "By how many other accounts retweeted, quoted or replied to what they wrote"


def overall(context: Context) -> None:
    with st.card("Who drives it", caption=CAPTION, height="content"):
        with st.spinner("Ranking the accounts..."):
            found = make_drivers(context.graph)
        markup.show(found.headline)
        markup.show(markup.table([_row(context, each) for each in found.drivers]))
        if table := found.table_rows():
            columns = [name for name in table[0] if all(name in row for row in table)]
            with st.container(horizontal=True):
                downloads.table("Download the drivers", "drivers", lambda: downloads.of_records(table, columns))
        if found.on_platform:
            rows = [
                {"Account": markup.account(vars(each)), "Its posts here had": each.platform_summary}
                for each in found.on_platform[:LISTED]
            ]
            markup.show(markup.block("part", "By the platform's own counts"), markup.table(rows))
        markup.remark(found.limit if found.drivers else None)


def of_group(context: Context, kind: str, id: object) -> None:
    """The drivers of one cluster or topic."""
    with st.card(f"Who drives this {kind}", caption=CAPTION, height="content"):
        with st.spinner("Ranking the accounts..."):
            listed = make_drivers(context.graph).of(kind, id)
        if not listed:
            markup.remark("Unknown: none of its authors was retweeted, quoted or answered by two other accounts here.")
        markup.show(markup.table([_row(context, each, kind) for each in listed]))


def in_a_line(context: Context, side: str, task: str) -> Markup:
    """A side's drivers, each with the number of accounts that it reached."""
    listed = make_drivers(context.graph).of("side", side, task)
    return markup.tags(markup.joined([markup.account(vars(each)), markup.quiet(f"{each.reach:,}")]) for each in listed)


def _row(context: Context, driver: Driver, kind: str | None = None) -> dict[str, Any]:
    post = driver.top_post
    return {
        "Account": markup.joined([markup.account(vars(driver)), driver.span and markup.quiet(driver.span)]),
        "Reach": driver.reach,
        "Retweeted": driver.retweeted or None,
        "Quoted": driver.quoted or None,
        "Replied": driver.replied or None,
        f"In the {kind}": driver.inside,
        "Cluster": None if kind == "cluster" else context.cluster(driver.cluster),
        "Its post with most reach": post and (excerpt(post.text) if post.text else markup.quiet("Not collected")),
    }
