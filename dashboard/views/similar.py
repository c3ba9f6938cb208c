"""More like these: a view of the Account page. The address holds the examples and choices, so nothing is stored."""

import re
from typing import TYPE_CHECKING

import streamlit as st

from analytics.groups.record import Account
from analytics.similar.record import DEFAULT_LIMIT, SHARED, Candidate, Similar
from cypher.graph import Graph, accounts
from cypher.results import ledger
from dashboard import address, downloads, markup, parts
from dashboard.context import Context

if TYPE_CHECKING:
    from analytics.similar.method import Searcher

VIEW = "More like these"  # the address's `view`
LISTED = 10
EXAMPLES_SHOWN = 30
COLUMNS = ("rank", "id", "screen_name", "score", "above_chance", "reasons")
CHOICES = {"accepted": "Accept", "rejected": "Reject"}


def link(text: str, **start: object) -> str:
    """`start` is `like`, with an account's id, or `ring`, with a ring's number."""
    return markup.link(text, "account", view=VIEW, **start)


@st.cache_resource(max_entries=1, show_spinner="Reading what the accounts share...")
def _searcher(_graph: Graph, sources: str) -> "Searcher":
    from analytics.similar.method import Searcher

    return Searcher(_graph)


def show(context: Context) -> None:
    from analytics.similar.method import ring_members  # slow to import

    graph, ring = context.graph, address.number("ring")
    parts.heading(VIEW if ring is None else f"More like ring {ring}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "Paste handles, ids or links to profiles"
        text = st.text_area(
            "Examples" if ring is None else "Further examples", placeholder=hint, height=68, **address.text("like")
        )
        st.button("Find similar accounts")  # leaving the box is what sends its text
    given = [*_split(graph, text), *_chosen("accepted"), *([] if ring is None else ring_members(graph, ring))]
    if not given:
        markup.remark(
            "Give one account or more. All others are ranked by their words, targets, shared items and timing."
        )
        return
    searcher, rejected = (
        _searcher(graph, repr(ledger.sources(graph, "data", "size", "rebuild", "period"))),
        _chosen("rejected"),
    )
    found = searcher.find(graph, given, rejected, (address.number("page") or 1) * LISTED)
    for warning in found.warnings:
        markup.notice(warning, "warning")
    markup.notice(f"{found.headline} {found.basis}", "info" if found.above_chance else "warning")
    _choices(found)

    def table() -> downloads.Table:
        return downloads.of_records(searcher.find(graph, given, rejected).table_rows(), COLUMNS)

    with parts.paged(min(found.ranked, DEFAULT_LIMIT), LISTED, "similar", table) as skip:
        for rank, each in enumerate(found.accounts[skip : skip + LISTED], skip + 1):
            if found.above_chance and rank == max(found.above_chance, skip) + 1:
                markup.notice(f"{found.CUT}.", "warning")
            _candidate(graph, rank, each)
    markup.remark("A score of 3 means about three times as like the examples as like accounts in general.", found.limit)


def _split(graph: Graph, text: str) -> list[str]:
    """The names in a pasted list. An id may itself hold spaces or commas."""
    lines = [line.strip() for line in text.splitlines()]
    whole = {id for (id,) in accounts.properties(graph, lines, "id")}
    return [name for line in lines for name in ([line] if line in whole else re.findall(r"[^\s,;]+", line))]


def _chosen(choice: str) -> list[str]:
    return address.get(choice).splitlines()


def _choose(choice: str, id: str) -> None:
    address.put(**{choice: "\n".join(dict.fromkeys([*_chosen(choice), id])), "last": choice})


def _undo() -> None:
    choice = address.get("last")
    address.put(**{choice: "\n".join(_chosen(choice)[:-1]), "last": None})


def _choices(found: Similar) -> None:
    def some(listed: list[Account]) -> str:
        more = len(listed) - EXAMPLES_SHOWN
        return markup.joined([markup.accounts(listed[:EXAMPLES_SHOWN]), f"and {more:,} more" if more > 0 else None])

    def table() -> downloads.Table:
        groups = {"example": found.examples, "rejected": found.rejected}
        rows = ((each.id, each.screen_name, name) for name, listed in groups.items() for each in listed)
        return ("user_id", "screen_name", "label"), rows

    with st.container(horizontal=True, vertical_alignment="center"):
        markup.show(markup.facts({"Examples": some(found.examples), "Rejected": some(found.rejected)}))
        if address.get("last") in CHOICES:
            st.button("Undo", on_click=_undo)
        downloads.table("Download these", "examples", table)


def _candidate(graph: Graph, rank: int, candidate: Candidate) -> None:
    about, post, buttons = st.container(border=True).columns([5, 4, 1.2])
    with about:
        title = markup.block(
            "", f"{rank}.", markup.strong(markup.account(vars(candidate))), markup.quiet(f"score {candidate.score:.1f}")
        )
        shared = markup.facts({SHARED[kind]: markup.tags(names) for kind, names in candidate.shared.items()})
        markup.show(title, shared if candidate.shared else markup.quiet("It shares nothing notable with the examples."))
    with post:
        markup.show(markup.posts(accounts.timeline(graph, candidate.id, 1, 0), author=False))
    with buttons:
        for choice, label in CHOICES.items():
            st.button(label, key=f"{choice} {candidate.id}", on_click=_choose, args=(choice, candidate.id))
