"""The accounts on which annotators differ, to settle one by one. No score is shown, so that an audit stays blind."""

from dataclasses import astuple
from typing import Any

import streamlit as st

from analytics.labelling import disagreements
from analytics.labelling.disagreements import Disagreement
from cypher.graph import accounts
from cypher.labels import voting
from cypher.labels.audits import Audit
from cypher.labels.tasks import TaskDefinition
from cypher.labels.votes import SETTLED_BY, folded
from dashboard import address, connection, markup, parts
from dashboard.context import Context
from dashboard.views.label import evidence

SHOWN = 5
COLUMNS = ("account", "votes", "label", "settled_by")


def show(context: Context, task: TaskDefinition, audit: Audit | None) -> None:
    found = disagreements.find(context.graph.project, task.name, context.annotator, audit)
    waiting = [each for each in found if not each.settled_by]
    markup.remark(
        f"{len(waiting):,} to settle, and {len(found) - len(waiting):,} settled. A settlement overrides the votes, "
        "which stay stored. An audited account or a test question is listed only after you have labelled it yourself."
    )
    if not found:
        return
    _list(context, found, audit)
    # Keep showing the same account when somebody else settles it, or a click could land on the next one.
    asked = address.get("account") or st.session_state.get("settling")
    chosen = next((each for each in found if each.account == asked), waiting[0] if waiting else None)
    st.session_state["settling"] = chosen and chosen.account
    with st.container(border=True):
        _settle(context, task, chosen, audit)
        _undo(context, task, found, audit)
    if chosen and (account := accounts.profile(context.graph, chosen.account)):
        evidence.show(context.graph, account)


def _votes(context: Context, disagreement: Disagreement) -> Any:
    return markup.joined(markup.joined([f"{who}:", context.chip(said)]) for who, said in disagreement.votes.items())


def _list(context: Context, found: list[Disagreement], audit: Audit | None) -> None:
    here = {"view": "Disagreements", "audit": audit and audit.id}
    name = f"disagreements-{context.task_name}"
    with parts.paged(len(found), SHOWN, name, lambda: (COLUMNS, map(astuple, found))) as skip:
        shown = found[skip : skip + SHOWN]
        names = context.account_names([each.account for each in shown])
        rows = [
            {
                "Account": markup.link(names[each.account], "label", account=each.account, **here),
                "Votes": _votes(context, each),
                "Label": context.chip(each.label) or markup.quiet("No label"),
                "Settled by": each.settled_by,
            }
            for each in shown
        ]
        markup.show(markup.table(rows))


def _settle(context: Context, task: TaskDefinition, chosen: Disagreement | None, audit: Audit | None) -> None:
    if not chosen:
        markup.show(markup.block("lead", "All are settled."))
        return

    def settle(label: str) -> None:
        voting.answer(connection.graph(), task, chosen.account, context.annotator, label, audit, settles=True)
        address.put(account=None)
        st.session_state["settling"] = None

    name = context.account_names([chosen.account])[chosen.account]
    settled = chosen.settled_by and markup.strong(f"{chosen.settled_by} has settled it as {chosen.label or 'unsure'}.")
    markup.show(markup.block("lead text", f"Settle {name}.", task.question), _votes(context, chosen), settled)
    with st.container(horizontal=True, vertical_alignment="center"):
        parts.label_buttons(task, chosen.account, settle)
        markup.remark(f"You settle this as {context.annotator}. “Unsure” leaves the account without a label.")


def _undo(context: Context, task: TaskDefinition, found: list[Disagreement], audit: Audit | None) -> None:
    own = {each.account for each in found if folded(each.settled_by or "") == folded(context.annotator)}
    clicks = voting.clicks(context.graph.project, task.name, SETTLED_BY + context.annotator, saw_scores=not audit)
    if last := next((click for click in reversed(clicks) if click.account in own), None):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Undo", key=f"undo {last}", on_click=lambda: voting.withdraw(connection.graph(), last.number))
            name = context.account_names([last.account])[last.account]
            markup.remark(f"You settled {name} on {markup.when(last.at)}.")
