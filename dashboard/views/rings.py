"""Rings of accounts that act together, and the posts that show it."""

import streamlit as st

from analytics import evidence
from analytics.coordination import LONGEST_WINDOW
from analytics.explore import palette
from cypher.graph import accounts
from cypher.results.groups import ACTION_KINDS, Account, Ring, Rings, own_period
from dashboard import charts, markup, parts, running
from dashboard.context import Context

LISTED = 15
ACTIONS = 5
MEMBERS = 30


def show(context: Context) -> None:
    record, project = context.rings, context.graph.project
    with parts.heading("Rings").popover("Find rings again" if record else "Choose the window", width="content"):
        window = st.number_input(
            "Seconds between two actions, at most", 1, LONGEST_WINDOW, record.settings.window if record else 60
        )
        running.button(project, "Find with this", running.coordination(own_period(record), window=window), primary=True)
    if not record:
        markup.notice(
            "Nothing has been tested yet. A ring is a group of accounts that do the same thing at the same time "
            "more often than chance explains."
        )
        running.button(project, "Find rings", running.coordination(), primary=True)
        return
    context.warn_if_stale(context.rings)
    context.warn_of_rejects()
    number = parts.number_in_address("ring")
    if ring := next((each for each in record.rings if each.ring == number), None):
        _ring(context, record, ring)
        return
    if "ring" in st.query_params:
        markup.notice("There is no such ring now. It may have split or merged when rings were last found.", "warning")
    markup.notice(record.verdict)
    _ranking(record)


def _ranking(record: Rings) -> None:
    rings, place = record.rings, st.container()
    skip = parts.paged(len(rings), LISTED, "rings")
    most = max((ring.observed for ring in rings), default=1)
    rows = [
        {
            "Ring": markup.strong(markup.link(f"Ring\u00a0{ring.ring}", "rings", ring=ring.ring)),
            "Accounts": ring.size,
            "Together": ring.observed,
            "": markup.bar(ring.observed / most),
            "By chance": float(ring.expected),
            "The same": ", ".join(ring.kinds),
            "Most involved": markup.accounts(ring.central[:3]),
        }
        for ring in rings[skip : skip + LISTED]
    ]
    with place:
        markup.show(markup.table(rows))
    left_out = record.left_out
    markup.remark(
        "Together counts the times that two members acted within the window; rings are ranked by how far that "
        "exceeds chance."
        if rings
        else None,
        f"The test used {record.posts:,} posts, and left out {left_out.without_time:,} without a time and "
        f"{left_out.adverts:,} adverts.",
    )


def _ring(context: Context, record: Rings, ring: Ring) -> None:
    graph, number, window = context.graph, ring.ring, record.settings.window
    found = evidence.timeline(graph, record, number, MEMBERS)
    names = accounts.screen_names(graph, found.accounts)
    members = [Account(id, names.get(id)) for id in found.accounts]
    with st.card(f"Ring {number}", caption=f"Ranked {ring.rank} of {len(record.rings)}") as card:
        with card.header_extras:
            markup.show(markup.link("All rings", "rings"))
        left, right = st.columns(2, gap="large")
        with left:
            markup.show(
                f"Counted pair by pair, these {ring.size:,} accounts acted within {window} seconds of each other ",
                markup.strong(f"{ring.observed:,} times"),
                f". Chance would give {ring.expected:,.1f}. That shows timing, not why: shared staff, tools or "
                "news feeds give the same pattern.",
                markup.block("gap", markup.accounts(members)),
            )
            context.warn_if_stale(context.predictions)
            markup.show(parts.group_mix(context, "ring", number))
        with right:
            markup.show(parts.group_facts(ring))
    caption = "A mark for each post, in UTC. Ctrl and scroll to zoom"
    if ring.size > len(members):
        caption += f". Only the {len(members)} most involved accounts are drawn"
    with st.card(
        "Joint actions over time",
        caption=caption
        + (f". A random {found.drawn:,} of {found.actions:,} actions are drawn" if found.drawn < found.actions else ""),
    ):
        charts.timeline(list(map(str, members)), found.marks, palette.in_order(ACTION_KINDS))
    with st.card("The posts", caption=f"{markup.counted(found.actions, 'joint action')}, oldest first"):
        skip = parts.paged(found.actions, ACTIONS, f"ring {number}")
        parts.joint_actions(evidence.ring_evidence(graph, number, ACTIONS, skip).actions)
