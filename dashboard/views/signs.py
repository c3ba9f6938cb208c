"""Accounts that show signs of automation, each with its evidence."""

import streamlit as st

from analytics.clusters.record import Clusters
from analytics.signs.ranking import as_marked
from analytics.signs.record import SIGNS, MarkedAccount, Signs
from cypher.graph import accounts
from cypher.labels import tasks
from cypher.wording import counted, share
from dashboard import address, downloads, markup, parts
from dashboard.context import Context

ICON = "smart_toy"
INTRODUCTION = (
    "No signs have been looked for yet. A sign is a fact that suggests automation, such as an account that repeats "
    "one text or never rests. Finding signs needs no labels."
)
LISTED = 15
CLUSTERS = 8


def label_button(context: Context, text: str) -> None:
    """Opens the queue of the task `bot`, and creates the task if it is missing."""
    if st.button(text):
        project = context.graph.project
        if "bot" not in tasks.names(project):
            tasks.define(project, "bot", [], "Is this account run by a program?")
        address.go("label", task="bot")


def show(context: Context) -> None:
    heading, record = parts.heading("Signs of automation"), parts.finding(context, Signs, INTRODUCTION)
    if not record:
        return
    if record.marked:
        with heading:
            label_button(context, "Label these accounts")
    record = record.joined(context.graph)
    markup.notice(f"{record.headline} {record.limit}")
    if record.accounts:
        _accounts(context, record)
    _totals(record)
    if record.clusters:
        _clusters(context, record)


def _accounts(context: Context, record: Signs) -> None:
    sign, cluster = address.get("sign"), address.number("cluster")
    listed = [
        account
        for account in record.accounts
        if (sign not in SIGNS or any(each.sign == sign for each in account.signs))
        and cluster in (None, account.cluster)
    ]
    title = counted(len(listed), "account")
    title += f" with the sign “{SIGNS[sign].title.lower()}”" if sign in SIGNS else ""
    title += f" in cluster {cluster}" if cluster is not None else ""
    with st.card(title, caption="Most signs first, then most posts. An account's page quotes the evidence") as card:
        if len(listed) < len(record.accounts):
            with card.header_extras:
                markup.show(markup.link("Show all", "signs"))
        with parts.paged(len(listed), LISTED, "signs", lambda: _download(listed)) as skip:
            markup.show(markup.table([_row(context, account) for account in listed[skip : skip + LISTED]]))


def _download(listed: list[MarkedAccount]) -> downloads.Table:
    """A row for each sign of each account, with its innocent explanation, since the file may travel alone."""
    rows = (
        (account.id, account.screen_name, account.posts, account.cluster, sign.sign, sign.fact, sign.wording.innocent)
        for account in listed
        for sign in account.signs
    )
    return ("id", "screen_name", "posts", "cluster", "sign", "fact", "innocent_explanation"), rows


def _row(context: Context, account: MarkedAccount) -> dict[str, object]:
    facts = (markup.block("", markup.strong(f"{sign.wording.title}."), sign.fact) for sign in account.signs)
    return {
        "Account": markup.account(vars(account)),
        "Posts": account.posts,
        "Signs": markup.joined(facts),
        "Cluster": context.cluster(account.cluster),
    }


def _totals(record: Signs) -> None:
    rows = [
        {
            "Sign": markup.link(each.wording.title, "signs", sign=each.sign) if each.accounts else each.wording.title,
            "Accounts with it": each.accounts if each.judged else None,
            "Accounts checked": each.judged,
            "Needed for the check": each.wording.needs,
            "Innocent explanation": each.wording.innocent,
        }
        for each in record.totals
    ]
    with st.card("The signs", caption="An account is checked for a sign only if enough of its data was collected"):
        markup.show(markup.table(rows))


def _clusters(context: Context, record: Signs) -> None:
    rows = [
        {
            "Cluster": context.cluster(each.cluster),
            "Accounts": each.size,
            "With signs": each.marked,
            "Share": share(each.marked, each.size),
            "Which": markup.link(each.which, "signs", cluster=each.cluster),
        }
        for each in record.clusters[:CLUSTERS]
    ]
    with st.card("Clusters", caption="Ranked by how far the number of accounts with signs exceeds what is expected"):
        context.warn_if_stale(Clusters)
        markup.show(markup.table(rows))


def of_account(context: Context, account: str) -> None:
    """A card of an account's signs, with their evidence. There is no empty card, which would seem to clear it."""
    marked = as_marked(accounts.profile(context.graph, account) or {})
    if not marked:
        return
    with st.card("Signs of automation", caption="Facts that do not prove that this is a bot", height="content"):
        context.warn_if_stale(Signs)
        for sign in marked.signs:
            markup.show(
                markup.strong(f"{sign.wording.title}."), " ", sign.fact, " ", markup.quiet(sign.wording.innocent)
            )
            if sign.posts:
                with st.expander("Posts that show it"):
                    markup.show(markup.posts(accounts.posts(context.graph, sign.posts), author=False))
