"""What changed among the topics, under their list on the Stories page."""

from typing import Any

import streamlit as st
from markupsafe import Markup

from analytics.changes.method import make_changes
from analytics.changes.record import Changes, Column
from analytics.topics.record import Topics
from cypher.wording import share
from dashboard import address, markup
from dashboard.context import Context

LISTED = 6  # of each direction


def show(context: Context) -> None:
    """Shows nothing for out-of-date topics, since comparing would find them again."""
    record = context.result(Topics)
    if not record or record.out_of_date or not record.shown:
        return
    with st.card("What changed", height="content"):
        views = ["Rose and fell", "By period", "By group"]
        with st.container(horizontal=True, vertical_alignment="bottom"):
            view = st.segmented_control("Show", views, required=True, **address.choice("changes", views, views[0]))
            day = (
                st.date_input("Compare before and after", width=200, **address.day("split"))
                if view == views[0]
                else None
            )
        with st.spinner("Comparing..."):
            found = make_changes(context.graph, split=day.isoformat() if day else None)
        if view == views[0]:
            _shifts(found)
        else:
            _breakdown(found, found.breakdown(by_period=view == views[1]))


def _link(title: str, topic: str) -> Markup:
    return markup.link(title, "stories", topic=topic)


def _shifts(found: Changes) -> None:
    if news := found.news:
        new = markup.tags(_link(each.title, each.id) for each in news.topics)
        markup.show(*((f"New since the report of {news.report}: ", new) if news.topics else (news.sentence,)))
    compared = found.comparison
    if not compared or not (compared.rose or compared.fell):
        markup.show(found.shifts)
    if not compared:
        return
    for column, (heading, some) in zip(st.columns(2), (("Rose", compared.rose), ("Fell", compared.fell)), strict=True):
        rows = [
            {heading: _link(each.title, each.topic), "Share of the posts": each.shares, "Accounts": each.accounts}
            for each in some[:LISTED]
        ]
        with column:
            markup.show(markup.table(rows))
    markup.remark(compared.basis, found.limit)


def _breakdown(found: Changes, columns: list[Column]) -> None:
    if not columns:
        markup.remark("This needs dated posts, or for groups, clusters or sides.")
        return

    def cell(column: Column, at: int) -> Markup | None:
        count = column.in_topics[at]
        return markup.shaded(share(count, column.accounts), count / column.accounts) if count else None

    # Two groups may have one title, which `markup.table` would take for one column.
    rows: list[list[Any]] = [
        ["Topic", *(markup.strong(each.title) for each in columns)],
        *(
            [_link(topic.title, topic.id), *(cell(each, at) for each in columns)]
            for at, topic in enumerate(found.topics)
        ),
        ["All accounts", *(f"{each.accounts:,}" for each in columns)],
    ]
    markup.show(markup.table([{str(at): value for at, value in enumerate(row)} for row in rows], header=False))
    markup.remark("Of the accounts that posted in each, the share that took part in the topic. Periods are in UTC.")
