"""Labelling as a team: a task's queues, its disagreements, its rule and its classes."""

import streamlit as st

from analytics.labelling import selection
from analytics.labelling.session import LabellingSession
from analytics.training.record import Predictions
from cypher.labels import audits, tasks, voting
from cypher.labels.tasks import TaskDefinition
from dashboard import address, downloads, markup, parts, running
from dashboard.context import Context
from dashboard.views import signs
from dashboard.views.label import editor, queue, rule, settling

ICON = "sell"
VIEWS = ("Queue", "Disagreements", "Rule", "Edit task", "New task")


def show(context: Context) -> None:
    task, graph = context.task, context.graph
    if not task:
        parts.heading("Label")
        markup.notice("Begin with a task: a question to answer about each account, and the possible answers.")
        signs.label_button(context, "Label bots, starting from the signs of automation")
        editor.new(context)
        return
    last = st.session_state.get(editor.LAST_TASK)
    if last and tasks.is_deleted(graph.project, last):
        # Another task has taken its place, and a key press meant for the deleted task must not label it.
        parts.heading("Label")
        markup.notice(f"The task {last.name}, which you were labelling, was deleted.", "warning")
        st.button(f"Go on to the task {markup.as_label(task.name)}", on_click=_leave_deleted_task)
        return
    st.session_state[editor.LAST_TASK] = task
    with parts.heading(f"Label: {task.name}"):
        session = _chosen_queue(context, task)
        downloads.table("Download labels", f"labels-{task.name}", lambda: voting.table(graph, task.name))
        running.button(graph.project, "Train", running.training(task.name, context.result(Predictions)), primary=True)
    tabs = st.tabs(VIEWS, **address.choice("view", VIEWS, VIEWS[0]))
    view, tab = next((view, tab) for view, tab in zip(VIEWS, tabs, strict=True) if tab.open)
    with tab:
        if view == "New task":
            editor.new(context)
        elif view == "Edit task":
            editor.edit(context, task)
        elif view == "Rule":
            rule.show(context, task)
        elif not context.annotator:
            markup.notice(
                "Write your name in the sidebar first. It is stored with each label that you give.", "warning"
            )
        elif view == "Queue":
            queue.show(context, task, session)
        else:
            settling.show(context, task, session.audit)


def _leave_deleted_task() -> None:
    st.session_state.pop(editor.LAST_TASK, None)


def _chosen_queue(context: Context, task: TaskDefinition) -> LabellingSession:
    """The address names an `audit` or a `list`, or neither for the queue of all accounts."""
    drawn = {str(each.id): each for each in audits.listed(context.graph.project, task.name)}
    listed = selection.known_lists(context.graph)
    queues: dict[str, dict[str, str]] = {"For training": {}}
    queues |= {f"Audit {id}": {"audit": id} for id in drawn} | {f"List {name}": {"list": name} for name in listed}
    asked = {key: address.get(key) for key in ("audit", "list") if address.get(key)}
    names = list(queues)
    name = next((name for name in names if queues[name] == asked), names[0])
    if len(queues) > 1:
        key = f"queue {name} in visit {address.visit().number}"

        def changed() -> None:
            address.put(**{"audit": None, "list": None, "page": None} | queues[st.session_state[key]])

        st.selectbox(
            "Queue", names, names.index(name), label_visibility="collapsed", width=150, **address.watched(key, changed)
        )
    chosen = queues[name]
    new = LabellingSession(
        task.name, context.annotator, drawn.get(chosen.get("audit", "")), listed.get(chosen.get("list", ""))
    )
    return st.session_state.setdefault(f"session {task.name} {task.generation} {context.annotator} {name}", new)
