"""A queue: one account at a time, with a key for each class."""

from typing import Any

import streamlit as st

from analytics import labelling
from analytics.labelling.session import LabellingSession
from analytics.signs.record import Signs
from analytics.training.record import Predictions
from cypher import labels
from cypher.graph import Row, accounts
from cypher.labels.tasks import TaskDefinition
from cypher.wording import counted, share
from dashboard import connection, markup, messages, parts, running
from dashboard.context import Context
from dashboard.views import signs
from dashboard.views.label import evidence

WHY = {
    labelling.SIGNS: "Chosen because it shows a sign of automation. A person can show such a sign too.",
    labelling.UNCERTAIN: "Chosen because the model is unsure of it.",
    labelling.VARIED: "Chosen for variety.",
    labelling.BEGUN: "Chosen because it needs another opinion.",
    labelling.SAMPLED: "Drawn at random. Scores, groups and other people's labels are hidden.",
}


def show(context: Context, task: TaskDefinition, session: LabellingSession) -> None:
    graph, with_signs = context.graph, task.name == "bot" and not session.audit
    predictions = context.result(Predictions)
    if with_signs and not context.result(Signs):
        advice = "Bots are rare. This queue finds them sooner if it can start from the signs of automation."
        messages.offer(advice, "Find signs", running.finding(Signs), "info")
    session.fill(graph, (graph.revision(), predictions and predictions.id, context.result(Signs)))
    id, why = session.waiting[0] if session.waiting else ("", "")
    account = accounts.profile(graph, id) if id else None
    with st.container(border=True):
        question = task.question or f"Which class of {task.name} does this account belong to?"
        markup.show(markup.block("lead text", question if id else "No account is left in this queue."))
        _buttons(task, session, id, account is not None)
        markup.remark(markup.joined(_progress(context, task, session), " · "))
    if account:
        place = evidence.show(graph, account, WHY[why], None if session.audit else _scores(context, account))
        if with_signs:
            with place:
                signs.of_account(context, id)
    elif id:
        markup.notice(f"Account {id} is no longer in the graph. Skip it.", "warning")


def _buttons(task: TaskDefinition, session: LabellingSession, id: str, can_label: bool) -> None:
    def answer(label: str | None = None) -> None:
        session.answer(connection.graph(), id, label)

    def undo() -> None:
        session.undo(connection.graph(), count)

    count = len(session.done)
    with st.container(horizontal=True, vertical_alignment="center"):
        if can_label:
            parts.label_buttons(task, id, answer, keys=True)
        if session.skipped and not id:
            st.button(
                f"Go back to {counted(len(session.skipped), 'account')} without an answer",
                on_click=session.return_to_skipped,
            )
        st.space("stretch")
        st.button("Skip", key=f"skip {id}", shortcut="S", disabled=not id, on_click=answer)
        st.button("Undo", key=f"undo {count}", shortcut="Z", disabled=not count, on_click=undo)


def _progress(context: Context, task: TaskDefinition, session: LabellingSession) -> list[Any]:
    items = [f"You are {context.annotator}"]
    if session.audit:
        done = len(labels.read(context.graph.project, task.name, session.audit.id).agreed())
        items.append(f"{done:,} of {session.audit.size:,} labelled")
    else:
        counts = accounts.tally(context.graph, f"label_{task.name}")
        colour = context.colours[task.name].get
        items.append(markup.joined(markup.chip(f"{counts.get(c, 0):,} {c}", colour(c)) for c in task.classes))
    if session.done:
        last = session.done[-1]
        who = context.account_names([last.account])[last.account]
        items.append(f"Saved {who} as {last.label}" if last.label else f"Skipped {who}")
    return items


def _scores(context: Context, account: Row) -> Any:
    task, record = context.task_name, context.result(Predictions)
    page = markup.link("Open the account", "account", id=account["id"])
    if not record or f"pred_{task}" not in account:
        return page
    which = "The model, which is now out of date, said" if record.out_of_date else "The model says"
    said = [which, context.chip(account[f"pred_{task}"]), f"{share(account[f'conf_{task}'], 1)}."]
    return markup.joined([*said, "The model is not clearly better than guessing." if record.weakness else None, page])
