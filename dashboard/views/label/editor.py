"""Making a task, changing its question and classes, and deleting it."""

import streamlit as st

from cypher import labels
from cypher.errors import FlocklensError
from cypher.labels import audits, editing, renames, tasks
from cypher.labels.tasks import TaskDefinition
from cypher.schema import FIXED_CLASSES
from cypher.wording import counted
from dashboard import address, jobs, markup, messages
from dashboard.context import Context

LAST_TASK = "task being labelled"  # in the session


def new(context: Context) -> None:
    project = context.graph.project
    with messages.errors_shown(), st.form("new task", border=False, width=520):
        name = "_".join(st.text_input("Name", placeholder="such as bot, stance or party").lower().split())
        question = st.text_area("Question", placeholder="Is this account run by a program?")
        classes = st.text_area("Classes, one a line", placeholder="human\nbot")
        if st.form_submit_button("Save the task", type="primary"):
            if name in tasks.names(project):
                raise FlocklensError(f"There is a task {name} already. Choose it in the sidebar.")
            tasks.define(project, name, classes.splitlines(), question)
            st.session_state.pop(LAST_TASK, None)
            address.go("label", task=name)


def edit(context: Context, task: TaskDefinition) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _form(context, task)
    with right:
        _earlier_names(context, task)
        _delete(context, task)


def _form(context: Context, task: TaskDefinition) -> None:
    """Each class has a box of its own, so that a corrected name can't be mistaken for a new class."""
    fixed = task.name in FIXED_CLASSES
    with messages.errors_shown(), st.form(f"edit {task}"):
        question = st.text_area("Question", task.question or "")
        names = {
            name: st.text_input(f"Class {number}", name, disabled=fixed) for number, name in enumerate(task.classes, 1)
        }
        added, merge = "", False
        if fixed:
            markup.remark(f"The classes of the task {task.name} are fixed.")
        else:
            markup.remark("A renamed class keeps its labels and predictions. To drop an unused class, empty its box.")
            merge = st.checkbox("Merge classes that have the same name")
            added = st.text_area("Further classes, one a line", height=68)
        if st.form_submit_button("Save the task", type="primary"):
            editing.edit(context.graph, task.name, names, added.splitlines(), question, merge)
            address.go("label", task=task.name)


def _earlier_names(context: Context, task: TaskDefinition) -> None:
    if not (today := renames.read(context.graph.project, task.name)):
        return
    with st.card("Earlier names", caption="Files that use an earlier name can still be imported", height="content"):
        for old, new in today.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                markup.show(f"{old} is now ", context.chip(new))
                if st.button("Separate", key=f"separate {old}", help="Restores this class, with its labels."):
                    editing.separate(context.graph, task.name, old)
                    st.rerun()


def _delete(context: Context, task: TaskDefinition) -> None:
    project = context.graph.project
    with st.card("Delete the task", height="content"), st.form(f"delete {task.name}", border=False):
        judged = len({id for each in labels.by_purpose(project, task.name).values() for id in each.votes})
        drawn = len(audits.listed(project, task.name))
        markup.remark(
            f"This deletes everyone's labels of {counted(judged, 'account')}, the predictions and "
            f"{counted(drawn, 'audit')}. It can't be undone, so download the labels first."
        )
        typed = st.text_input("Type the task's name to delete it")
        if st.form_submit_button("Delete", disabled=jobs.is_running(project)):
            if typed.strip() == task.name:
                editing.delete(context.graph, task.name)
                st.session_state.pop(LAST_TASK, None)
                address.go("label", task=None)
            markup.notice(f"Nothing was deleted: the task's name is {task.name}.", "error")
