"""One account: its profile, tweets, ties and predictions, and the posts behind each tie."""

from itertools import groupby
from typing import Any

import streamlit as st

from analytics import evidence
from analytics.clusters.record import Clusters
from analytics.coordination.record import Rings
from analytics.training.explanation import CONTACTS
from analytics.training.record import Predictions
from cypher import labels
from cypher.graph import Row, accounts
from cypher.labels import tasks
from cypher.labels.votes import ANSWER_KEY, Labels
from cypher.results.records import Relations
from cypher.schema import RELATION_NAMES, UNDECIDED
from cypher.wording import counted, share
from dashboard import address, connection, downloads, explainers, markup, messages, parts
from dashboard.context import Context
from dashboard.views import signs, similar, stories
from dashboard.views.label import own

ICON = "person"
LISTED = 30
MAX_MATCHES = 1000
TWEETS = 20
NEIGHBOURS = 12
EVIDENCE = 10  # posts of each relation
COLUMNS = ("id", "screen_name", "name", "tweets", "cluster", "label", "prediction", "confidence")


def show(context: Context) -> None:
    graph, id = context.graph, address.get("id")
    if address.get("view") == similar.VIEW:
        similar.show(context)
        return
    with parts.heading("Account"):
        start = similar.link("More like this account", like=id) if id else similar.link("More like a list of accounts")
        markup.show(start, width="content")
        text = st.text_input(
            "Search",
            placeholder="Search by handle, name or id",
            label_visibility="collapsed",
            icon=":material/search:",
            width=380,
            **address.text("search"),
        )
    if text or not id:
        _search(context, text)
        return
    account = accounts.profile(graph, id)
    if not account:
        markup.notice(f"No loaded account has the id {id}. Search for it by handle or name.", "warning")
        return
    if other := address.get("with"):
        _between(context, account, other)
        return
    left, right = st.columns(2, gap="medium")
    with left:
        with st.container(border=True):
            parts.profile(account)
            context.warn_if_stale(Clusters, Rings)
            ring = account.get("ring") and markup.link(f"Ring {account['ring']}", "rings", ring=account["ring"])
            how = account.get("cluster_by_words") and markup.quiet("placed by what it posts, and not by its ties")
            if groups := markup.joined([context.cluster(account.get("cluster")), how, ring], " · "):
                markup.show(groups)
        extra = ", including those known through others" if account["listed"] > account["tweets"] else ""
        with st.card("Tweets", caption=f"Newest first{extra}"), parts.paged(account["listed"], TWEETS) as skip:
            parts.tweets(graph, id, TWEETS, skip)
    with right:
        places = {
            task: _task(context, account, task)
            for task in sorted(tasks.names(graph.project), key=lambda name: name != context.task_name)
        }
        signs.of_account(context, id)
        parts.rhythm(graph, id)
    stories.pushed_by(context, "account", id)
    with st.card("Ties", caption="The number of accounts that this one is tied to, in each relation"):
        _ties(context, id)
    for task, place in places.items():  # last, since the first reasons of a model take a while
        if place:
            with place, messages.errors_shown(task):
                _reasons(context, id, task)


def _search(context: Context, text: str) -> None:
    limit = MAX_MATCHES if text else LISTED
    rows = accounts.search(context.graph, text, context.task_name, limit)
    if not rows:
        markup.notice("No account matches." if text else "No accounts are loaded yet.")
        return
    context.warn_if_stale(Clusters, Predictions)
    if len(rows) == limit:
        markup.remark(f"These are the {limit:,} {'matches' if text else 'accounts'} with the most known tweets.")
    elif text:
        markup.remark(f"{counted(len(rows), 'account')} found. An exact match comes first.")
    with parts.paged(len(rows), LISTED, "accounts", lambda: downloads.of_records(rows, COLUMNS)) as skip:
        listed = [
            {"Account": markup.account(row), "Name": row["name"], "Id": row["id"], "Tweets known": row["tweets"]}
            | context.account_columns(row)
            for row in rows[skip : skip + LISTED]
        ]
        markup.show(markup.table(listed))


def _ties(context: Context, id: str) -> None:
    context.warn_if_stale(Relations)
    degrees = accounts.degrees(context.graph, id)
    if not context.result(Relations):
        markup.remark(
            "Ties from tweets appear once you have", markup.link("found clusters", "clusters"), "or trained a model."
        )
    elif not degrees:
        markup.remark("This account has no ties in the collection.")
    if not degrees:
        return
    kind = st.pills(
        "Relation",
        list(degrees),
        format_func=lambda name: f"{markup.as_label(name)} {degrees[name]:,}",
        required=True,
        label_visibility="collapsed",
        **address.choice("ties", degrees, default=next(iter(degrees))),
    )
    unit = accounts.kinds_of_ties(context.graph)[kind].unit
    rows = [
        {"Account": markup.account(row), unit or "": row["strength"], "Kind": row["kind"]}
        | context.account_columns(row)
        | {
            "Evidence": markup.link(
                "Posts" if kind in accounts.TIES else "Details", "account", id=id, **{"with": row["id"]}
            )
        }
        for row in accounts.neighbours(context.graph, id, kind, context.task_name, NEIGHBOURS)
    ]
    markup.show(markup.table(rows))
    if degrees[kind] > len(rows):
        markup.remark(f"The {'strongest' if unit else 'first'} {len(rows)} of {degrees[kind]:,}.")


def _votes(found: Labels, id: str) -> str:
    """Each annotator's vote on the account. A test question's right answer stays hidden."""
    said = found.votes.get(id, {}).items()
    return "; ".join(f"{who}: {label or 'contradictory'}" for who, label in said if who != ANSWER_KEY)


def _task(context: Context, account: Row, name: str) -> Any:
    """Show the account's label and prediction. Returns the container for the model's reasons, if they are wanted."""
    graph, id = context.graph, account["id"]
    task, record = tasks.read(graph.project, name), context.result(Predictions, name)
    with st.card(f"Task: {markup.as_label(name)}", key=f"task {name}", height="content"):
        prediction = account.get(f"pred_{name}") if record else None
        views = labels.by_purpose(graph.project, name, id)
        training = views.pop(labels.TRAINING)
        no_label = markup.quiet("No label agreed" if training.undecided() else "No label")
        label = context.chip(account.get(f"label_{name}"), name) or no_label
        facts = {"Label": markup.joined([label, markup.quiet(_votes(training, id))])}
        for view, found in views.items():
            if found.votes:
                facts[f"In {view}"] = markup.quiet(_votes(found, id))
        facts["Prediction"] = markup.quiet("No prediction")
        if account.get(f"{UNDECIDED}_{name}"):
            facts["Prediction"] = markup.quiet("Undecided: it takes no side, or shows too little of it here")
        if prediction:
            confidence = share(account[f"conf_{name}"], 1)
            facts["Prediction"] = markup.joined([context.chip(prediction, name), f"with confidence {confidence}"])
        markup.show(markup.facts(facts))
        if prediction and record and record.outside:
            markup.remark(f"The prediction is by the outside model {record.id}, whose reasons are unknown.")
        if prediction and record and record.weakness:
            markup.notice(record.weakness, "warning")
        if name == context.task_name:
            own.buttons(context, task, id)
        context.warn_if_stale(Predictions, task=name)
        if not record or not prediction or not record.can_be_explained:
            return None
        reasons = st.expander(
            "Why the model says so", expanded=name == context.task_name, key=f"reasons {name}", on_change="rerun"
        )
        return reasons if reasons.open else None


def _reasons(context: Context, id: str, task: str) -> None:
    record = context.result(Predictions, task)
    assert record
    with st.spinner("Reading the model..."), connection.recording():
        found = explainers.get(context.graph, record).explain(id)
    most = max((each.effect for each in found.features), default=1)
    colour = context.colours[task].get(found.prediction)
    reasons = [
        {"bar": markup.bar(each.effect / most, colour), "reason": each.reason[0].upper() + each.reason[1:]}
        for each in found.features
    ]
    details = {"Terms": markup.tags(found.terms)}
    for name, heading in CONTACTS.items():
        listed = [each for each in found.contacts if each.list == name]
        details[heading] = markup.tags(each.id if name == "bio" else markup.account(vars(each)) for each in listed)
    details["Neighbours with this label"] = markup.accounts(found.neighbours)
    markup.show(markup.block("facts", markup.table(reasons, header=False)), markup.block("gap", markup.facts(details)))
    markup.remark(f"These explain model {found.model}. They prove nothing about the account.")


def _between(context: Context, account: Row, other_id: str) -> None:
    other = accounts.profile(context.graph, other_id)
    if not other:
        markup.notice(f"No loaded account has the id {other_id}.", "warning")
        return
    markup.show(markup.block("lead", "What links", markup.account(account), "and", markup.account(other)))
    context.warn_if_stale(Rings)
    compared = evidence.compare(context.graph, account["id"], other_id, EVIDENCE)
    found = compared.evidence
    if all(compared.times.values()):
        parts.two_timelines(compared, {each["id"]: markup.name_of(each) for each in (account, other)})
    if found.actions:
        with st.card(
            "Together more often than chance explains", caption=_count_caption(len(found.actions), found.total)
        ):
            parts.joint_actions(found.actions)
    if found.in_common:
        caption = f"{_count_caption(len(found.in_common), found.total_in_common or 0)}, the closest in time first"
        with st.card("Also in common, which may be chance", caption=caption):
            parts.joint_actions(found.in_common)
    for (relation, total), group in groupby(found.ties or (), key=lambda tie: (tie["relation"], tie["total"])):
        ties = list(group)
        with st.card(_relation_title(relation), caption=_count_caption(len(ties), total)):
            markup.show(*(_tie(tie, other if tie["account"] == account["id"] else account) for tie in ties))
    if not (found.actions or found.in_common or found.ties):
        markup.notice("Nothing in the collection links these two accounts.")


def _count_caption(shown: int, total: int) -> str:
    return f"The first {shown} of {total:,}" if total > shown else f"{total:,} in all"


def _relation_title(name: str) -> str:
    is_built_in = name in (*RELATION_NAMES, "follow")
    return name.replace("url", "link").capitalize() if is_built_in else f"Relation: {markup.as_label(name)}"


def _tie(tie: Row, addressee: Row) -> Any:
    if "weight" in tie:
        ends = markup.account(tie, "account"), "is tied to", markup.account(addressee)
        return markup.block("", *ends, f"with weight {tie['weight']:g}")
    if not tie["tweet"] and tie["item"] is not None:
        return markup.block("", tie["item"])
    if not tie["tweet"]:
        return markup.block("", markup.account(tie, "account"), "follows", markup.account(addressee))
    posts = [markup.post(tie)]
    if tie["other_tweet"]:
        second = addressee | {"tweet": tie["other_tweet"], "text": tie["other_text"], "account": addressee["id"]}
        posts.append(markup.post(second, evidence.apart(tie)))
    heading = f"#{tie['item']}" if tie["relation"] == "hashtag" else tie["item"]
    return markup.block("part", heading) + markup.block("side", *posts)
