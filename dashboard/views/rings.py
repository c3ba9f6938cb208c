"""Rings of accounts that act together, and the posts that show it."""

from typing import Any

import streamlit as st
from markupsafe import Markup

from analytics import evidence
from analytics.coordination.method import LONGEST_WINDOW
from analytics.coordination.record import KindTotals, Lead, Ring, Rings, against_chance, wording
from analytics.explore import palette
from analytics.groups.names import named
from analytics.training.record import Predictions
from cypher.graph import Row, accounts
from cypher.graph.statements import statement
from cypher.period import duration
from cypher.wording import counted
from dashboard import address, charts, downloads, markup, parts, running
from dashboard.context import Context
from dashboard.views import similar, stories
from dashboard.wording import BOXES

ICON = "hub"
INTRODUCTION = (
    "Nothing has been tested yet. A ring is a group of accounts that act together more often than chance explains."
)
LISTED = 15
ACTIONS = 5
MEMBERS = 30
PAIRS = 3
COLUMNS = ("ring", "rank", "size", "actions", "observed", "expected", "kinds", "members", "roles")


def show(context: Context) -> None:
    heading, record = parts.heading("Rings"), parts.finding(context, Rings, INTRODUCTION)
    with heading.popover("Find rings again" if record else "Choose the window", width="content"):
        window = st.number_input(
            BOXES["window"],
            1,
            LONGEST_WINDOW,
            record.settings.chosen_window if record else None,
            placeholder="60, 600 and 3600",
            help="Two actions count as simultaneous if they are at most this far apart.",
        )
        job = running.finding(Rings, record, window=window)
        running.button(context.graph.project, "Find with this", job, primary=True)
    if not record:
        return
    number = address.number("ring")
    if ring := next((each for each in record.rings if each.ring == number), None):
        _ring(context, record, ring)
        return
    if address.get("ring"):
        markup.notice("There is no such ring. It may have been split or merged by an update.", "warning")
    markup.notice(record.conclusion())
    _ranking(record)
    _leads(context, record.leads)


def _ranking(record: Rings) -> None:
    rings = record.rings
    most = max((ring.actions or 1 for ring in rings), default=1)
    with parts.paged(len(rings), LISTED, "rings", lambda: downloads.of_records(record.table_rows(), COLUMNS)) as skip:
        rows = [
            {
                "Ring": markup.strong(markup.link(f"Ring\u00a0{ring.ring}", "rings", ring=ring.ring)),
                "Accounts": ring.size,
                "Joint actions": ring.actions,
                "": markup.bar((ring.actions or 0) / most),
                "Compared with chance": against_chance(ring.observed, ring.expected),
                "Kinds": ", ".join(ring.kinds),
                "Most involved": markup.accounts(ring.central[:3]),
                "Roles": ring.roles_in_short,
            }
            for ring in rings[skip : skip + LISTED]
        ]
        markup.show(markup.table(rows))
    markup.remark("Rings are ranked by how far they exceed chance." if rings else None, record.posts_used)


def _leads(context: Context, leads: list[Lead]) -> None:
    if not leads:
        return
    posts = accounts.texts(context.graph, [post for lead in leads for post in lead.posts[:1]])
    caption = "These did not pass the test. They suggest where to look next, and prove nothing about the accounts"
    with st.card("Leads, which are not findings", caption=caption):
        markup.show(*(_lead(lead, posts) for lead in leads))


def _lead(lead: Lead, posts: dict[str, Row]) -> Markup:
    who = [markup.accounts(lead.accounts[:3]), "and others" if lead.size > 3 else None]
    return markup.block(
        "gap",
        markup.block("part", lead.what),
        lead.hub and markup.block("", lead.hub.sentence),
        markup.block("", *who, _pair_link(lead.accounts[0].id, lead.accounts[1].id), markup.quiet(lead.why)),
        *(markup.block("side", markup.post(posts[id] | {"tweet": id})) for id in lead.posts[:1] if id in posts),
    )


def _pair_link(a: str, b: str) -> Markup:
    return markup.link("Compare", "account", id=a, **{"with": b})


def _ring(context: Context, record: Rings, ring: Ring) -> None:
    graph, number = context.graph, ring.ring
    found = evidence.timeline(graph, record, number, MEMBERS)
    members = list(named(graph, found.accounts).values())
    with st.card(f"Ring {number}", caption=f"Ranked {ring.rank} of {len(record.rings)}") as card:
        with card.header_extras:
            markup.show(similar.link("More like these", ring=number), " · ", markup.link("All rings", "rings"))
        left, right = st.columns(2, gap="large")
        with left:
            markup.show(
                markup.strong(counted(ring.size, "account")),
                f". {ring.counts} This shows a pattern, but not its cause.",
                markup.block("gap", markup.accounts(members)),
            )
            context.warn_if_stale(Predictions)
            markup.show(parts.group_mix(context, "ring", number))
        with right:
            markup.show(parts.group_facts(ring), markup.facts(ring.habits.facts()))
        markup.show(markup.table([_kind(totals) for totals in ring.by_kind]))
    _roles(ring)
    _pairs(context, ring)
    caption = "Each mark is a post (UTC). Hold Ctrl and scroll to zoom"
    if ring.size > len(members):
        caption += f". Only the {len(members)} most involved accounts are drawn"
    if found.drawn < found.actions:
        caption += f". A random {found.drawn:,} of {found.actions:,} actions are drawn"
    colours = dict.fromkeys(found.marks, palette.GREY) | palette.in_order(ring.kinds)
    with st.card("Joint actions over time", caption=caption):
        charts.timeline(list(map(str, members)), found.marks, colours)
    with st.card("The posts", caption=f"{counted(found.actions, 'joint action')}, oldest first"):
        skip = address.paged(found.actions, ACTIONS)
        parts.joint_actions(evidence.ring_evidence(graph, number, ACTIONS, skip, parts.POSTS_PER_ROW).actions)
    stories.pushed_by(context, "ring", number)


def _roles(ring: Ring) -> None:
    if not ring.order:
        return
    with st.card("Who goes first", height="content"):
        markup.show(*(markup.block("gap", sentence) for sentence in ring.roles))
        rows = [
            {
                "First": markup.account(vars(each)),
                "Accounts that follow": each.followed_by,
                "Mainly": markup.accounts(each.followers),
                "": _pair_link(each.id, each.followers[0].id),
            }
            for each in ring.order.leaders
        ]
        markup.show(markup.table(rows))


def _kind(totals: KindTotals) -> dict[str, Any]:
    return {
        "What they did": wording(totals.kind).action,
        "Within": duration(totals.window),
        "Accounts": totals.accounts,
        "Compared with chance": against_chance(totals.observed, totals.expected),
        "Innocent causes": wording(totals.kind).innocent,
    }


def _pairs(context: Context, ring: Ring) -> None:
    """The strongest pairs of each kind, and the timelines of the strongest pair that shares a rhythm."""
    pairs = context.graph.read(statement("relations/strongest_coordinated"), ring=ring.ring, limit=PAIRS)
    members = named(context.graph, (pair[end] for pair in pairs for end in "ab"))
    rows = [
        {
            "Accounts": markup.accounts(members[pair[end]] for end in "ab"),
            "What they did": wording(pair["kind"]).action + (", along with many others" if pair["crowd"] else ""),
            "Occasions": pair["observed"],
            "Compared with chance": against_chance(pair["observed"], pair["expected"]),
            "": _pair_link(pair["a"], pair["b"]),
        }
        for pair in pairs
    ]
    with st.card("The strongest pairs", caption=f"Up to {PAIRS} of each kind"):
        markup.show(markup.table(rows))
    if pair := next((pair for pair in pairs if pair["kind"] == "rhythm"), None):
        names = {pair[end]: str(members[pair[end]]) for end in "ab"}
        parts.two_timelines(evidence.compare(context.graph, pair["a"], pair["b"], 1), names)
