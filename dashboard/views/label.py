"""Labelling: one account at a time, one key a label."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from analytics import labelling, lists
from analytics.labelling import selection
from cypher import labels
from cypher.errors import FlocklensError
from cypher.graph import Row, accounts
from cypher.labels import audits, tasks, voting
from cypher.labels.audits import Audit
from cypher.labels.tasks import TaskDefinition
from dashboard import connection, markup, parts, running
from dashboard.context import Context
from dashboard.views import signs

TWEETS = 25
WHY = {
    labelling.SIGNS: "Chosen because it shows a sign of automation, which people can show too.",
    labelling.UNCERTAIN: "Chosen because the model is unsure of it.",
    labelling.VARIED: "Chosen for variety.",
    labelling.BEGUN: "Chosen because it needs another opinion.",
    labelling.SAMPLED: "Drawn at random. Scores, groups and other people's labels are hidden.",
}


@dataclass
class Sitting:
    """One tab's way through a queue. The account in front stays until the annotator acts or an audit draws it."""

    task: str
    audit: Audit | None
    accounts: str | None  # the path of a list to keep to
    waiting: list[tuple[str, str]] = field(default_factory=list)  # each account, and why it was chosen
    done: list[tuple[tuple[str, str], int | None, str]] = field(
        default_factory=list
    )  # with the label's number and name
    made_for: Any = None

    def answer(self, account: str, annotator: str, label: str | None) -> None:
        """Store the label, and only then move on. None skips."""
        if self.waiting and self.waiting[0][0] == account:
            graph, blind = connection.graph(), self.audit is not None
            number = voting.cast(graph, self.task, account, annotator, label, saw_scores=not blind) if label else None
            self.done.append((self.waiting.pop(0), number, label or "skipped"))
            while self.waiting and labelling.is_settled(
                graph.project, self.task, self.waiting[0][0], annotator, self.audit
            ):
                self.waiting.pop(0)  # another tab got there first

    def undo(self, count: int) -> None:
        if len(self.done) == count:
            if number := self.done[-1][1]:
                voting.withdraw(connection.graph(), number)
            self.waiting.insert(0, self.done.pop()[0])

    def fill(self, context: Context) -> None:
        """Queue afresh when the queue has run out, or the model, the signs or the data are new."""
        if not self.audit:
            # Each time, since an audit may have been drawn meanwhile, and Undo brings accounts back.
            sampled = audits.sampled(context.graph.project, self.task)
            self.waiting = [entry for entry in self.waiting if entry[0] not in sampled]
        made_for = (context.graph.revision(), context.predictions and context.predictions.id, signs.stored(context))
        if not self.waiting or made_for != self.made_for:
            if self.audit:
                found = labelling.audit_queue(context.graph.project, self.audit, context.annotator)
            else:
                seen = [account for (account, _), _, _ in self.done]
                among = lists.read(self.accounts).index if self.accounts else None
                found = labelling.queue(context.graph, self.task, context.annotator, seen, among)
            seen = [account for (account, _) in (*self.waiting[:1], *(entry for entry, _, _ in self.done))]
            self.waiting[1:] = [entry for entry in found.items() if entry[0] not in seen]
            self.made_for = made_for


def show(context: Context) -> None:
    task, project = context.task, context.graph.project
    if not task:
        parts.heading("Label")
        markup.notice("Begin with a task: a question to answer about each account, and the possible answers.")
        signs.label_button(context, "Label bots, starting from the signs of automation")
        with st.container(width=520):
            _define(context, None)
        return
    drawn, listed = {each.id: each for each in audits.listed(project, task.name)}, selection.known_lists(context.graph)
    queues: dict[str, dict[str, Any]] = {"For training": {}}
    queues |= {f"Audit {id}": {"audit": str(id)} for id in drawn} | {f"List {name}": {"list": name} for name in listed}
    asked = {key: st.query_params[key] for key in ("audit", "list") if key in st.query_params}
    queue = next((name for name, address in queues.items() if address == asked), "For training")
    with parts.heading(f"Label: {task.name}"):
        if len(queues) > 1:
            names = list(queues)
            queue = st.selectbox(
                "Queue", names, names.index(queue), label_visibility="collapsed", width=180, key=f"queue {queue}"
            )
        _tools(context, task)
    # So that a reload goes on with the same work under the same name.
    parts.keep_in_address(task=task.name, annotator=context.annotator, **queues[queue])
    if not context.annotator:
        markup.notice("Write your name in the sidebar first: each label is kept with who gave it.", "warning")
        return
    new = Sitting(task.name, drawn.get(int(queues[queue].get("audit", 0))), listed.get(queues[queue].get("list", "")))
    sitting = st.session_state.setdefault(f"sitting {task.name} {context.annotator} {queue}", new)
    if task.name == "bot" and not sitting.audit and not signs.stored(context):
        with st.container(horizontal=True, vertical_alignment="center"):
            markup.notice("Bots are rare. This queue finds them sooner once it can start from the signs of automation.")
            signs.find_button(context)
    sitting.fill(context)
    _ask(context, task, sitting)


def _tools(context: Context, task: TaskDefinition) -> None:
    for title, edited in (("New task", None), ("Edit task", task)):
        popover = st.popover(title, width="content", key=f"{title} beside {task}", on_change="rerun")
        if popover.open:
            with popover:
                _define(context, edited)
    st.download_button(
        "Download labels",
        lambda: voting.table(context.graph, task.name),
        f"labels-{task.name}.csv",
        "text/csv",
        on_click="ignore",
    )
    running.button(
        context.graph.project,
        "Train",
        running.training(task.name, context.predictions),
        primary=True,
    )


def _define(context: Context, task: TaskDefinition | None) -> None:
    with st.form(f"define {task}", border=False):
        name = st.text_input(
            "Name", task.name if task else "", disabled=task is not None, placeholder="such as bot, stance or party"
        )
        question = st.text_area(
            "Question", (task and task.question) or "", placeholder="Is this account run by a program?"
        )
        classes = st.text_area("Classes, one a line", "\n".join(task.classes) if task else "", placeholder="human\nbot")
        if st.form_submit_button("Save the task", type="primary"):
            name, project = "_".join(name.lower().split()), context.graph.project
            try:
                if not task and name in tasks.names(project):
                    raise FlocklensError(f"There is a task {name} already. Choose it in the sidebar.")
                tasks.define(project, name, classes.splitlines(), question)
            except FlocklensError as error:
                markup.notice(str(error), "error")
            else:
                parts.go("label", task=name)


def _ask(context: Context, task: TaskDefinition, sitting: Sitting) -> None:
    graph, annotator = context.graph, context.annotator
    id, why = sitting.waiting[0] if sitting.waiting else ("", "")
    account = accounts.profile(graph, id) if id else None
    with st.container(border=True):
        question = task.question or f"Which class of {task.name} does this account belong to?"
        markup.show(markup.block("lead text", question if id else "No account is left in this queue."))
        with st.container(horizontal=True, vertical_alignment="center"):
            if account:
                parts.label_buttons(task, id, lambda label: sitting.answer(id, annotator, label), keys=True)
            st.space("stretch")
            st.button(
                "Skip",
                key=f"skip {id}",
                shortcut="S",
                disabled=not id,
                on_click=sitting.answer,
                args=(id, annotator, None),
            )
            count = len(sitting.done)
            st.button(
                "Undo", key=f"undo {count}", shortcut="Z", disabled=not count, on_click=sitting.undo, args=(count,)
            )
        markup.remark(markup.joined(_progress(context, task, sitting), " · "))
    if not account:
        if id:
            markup.notice(f"Account {id} is no longer in the graph. Skip it.", "warning")
        return
    left, right = st.columns([2, 3], gap="medium")
    with left:
        with st.container(border=True, key="account"):
            parts.profile(account)
            markup.remark(WHY[why], None if sitting.audit else _scores(context, account))
        if task.name == "bot" and not sitting.audit:
            signs.of_account(context, id)
        parts.rhythm(graph, id)
    with right.card("Newest tweets"):
        tweets = accounts.timeline(graph, id, TWEETS)
        markup.show(
            markup.block("tall", markup.posts(tweets, author=False))
            if tweets
            else markup.quiet("No file holds a tweet of this account.")
        )


def _progress(context: Context, task: TaskDefinition, sitting: Sitting) -> list[Any]:
    items = [f"You are {context.annotator}"]
    if sitting.audit:
        done = len(labels.read(context.graph.project, task.name, sitting.audit.id).agreed())
        items.append(f"{done:,} of {sitting.audit.size:,} labelled")
    else:
        counts = accounts.tally(context.graph, f"label_{task.name}")
        items.append(
            markup.joined(
                markup.chip(f"{counts.get(name, 0):,} {name}", context.colours[task.name].get(name))
                for name in task.classes
            )
        )
    if sitting.done:
        (id, _), number, said = sitting.done[-1]
        who = markup.name_of(accounts.profile(context.graph, id) or {"id": id})
        items.append(f"Saved {who} as {said}" if number else f"Skipped {who}")
    return items


def _scores(context: Context, account: Row) -> Any:
    task, record = context.task_name, context.predictions
    page = markup.link("Open the account", "account", id=account["id"])
    if not record or f"pred_{task}" not in account:
        return page
    which = "The model, which is now out of date, said" if record.out_of_date else "The model says"
    return markup.joined(
        [which, context.chip(account[f"pred_{task}"]), f"{markup.percent(account[f'conf_{task}'])}.", page]
    )
