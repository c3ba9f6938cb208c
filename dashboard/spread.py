"""The cards that a story and a topic share: when it was posted, and which groups it reached."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

import streamlit as st
from markupsafe import Markup

from analytics.clusters.record import Clusters
from analytics.stories.record import Reached, Spread, StoryPost
from analytics.training.record import Predictions
from cypher.period import duration
from cypher.wording import share
from dashboard import charts, markup
from dashboard.context import Context


def unbroken(time: str) -> str:
    return time.replace(" ", "\u00a0").replace("-", "\u2011")  # so that it stays on one line


def posts(listed: Iterable[StoryPost]) -> Markup:
    return markup.posts(vars(post) | {"tweet": post.post} for post in listed)


def shares(spread: Spread) -> dict[str, str]:
    parts = {"From rings": spread.from_rings, "From accounts with signs": spread.from_signs}
    return {name: f"{share(part, 1)} of its posts" for name, part in parts.items() if part is not None}


def timeline(spread: Spread) -> None:
    if not spread.start:
        return
    start = datetime.fromisoformat(spread.start).timestamp()
    bars = [[(start + (at + 0.5) * spread.step) * 1000, count] for at, count in enumerate(spread.timeline)]
    axis = {"type": "time", "axisLabel": {"hideOverlap": True, "formatter": {"day": "{d} {MMM}"}}}
    with st.card("When", caption=f"A bar is {duration(spread.step)}. Times are UTC", height="content"):
        charts.post_counts(axis, bars)


def reach(context: Context, spread: Spread) -> None:
    def row(name: Markup, reached: Reached) -> dict[str, Any]:
        return {"": name, "Accounts": reached.accounts, "From (UTC)": unbroken(reached.when[:16])}

    if spread.clusters:
        with st.card("Clusters that it reached", height="content"):
            context.warn_if_stale(Clusters)
            markup.show(markup.table([row(context.cluster(int(each.name)), each) for each in spread.clusters]))
    if sides := spread.sides.get(context.task_name or ""):
        with st.card("Sides that it reached", caption="By labels, or else predictions", height="content"):
            context.warn_if_stale(Predictions)
            markup.show(markup.table([row(context.chip(str(each.name)), each) for each in sides]))
    if spread.rings:
        with st.card("Rings that it reached", height="content"):
            rows = [row(markup.link(f"Ring {each.name}", "rings", ring=each.name), each) for each in spread.rings]
            markup.show(markup.table(rows))
