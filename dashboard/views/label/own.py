"""Labelling one account outside any queue, where a click may replace one's earlier label."""

import streamlit as st

from cypher.labels import voting
from cypher.labels.tasks import TaskDefinition
from dashboard import connection, markup, parts
from dashboard.context import Context


def buttons(context: Context, task: TaskDefinition, account: str) -> None:
    """Undo still works after a reload. It never removes an audit's label, since this page shows the predictions."""
    name = context.annotator
    if not name:
        markup.remark("To label this account, write your name in the sidebar.")
        return

    def give(label: str) -> None:
        voting.answer(connection.graph(), task, account, name, label)

    given = [click for click in voting.clicks(context.graph.project, task.name, name) if click.account == account]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        markup.remark(f"Label it, as {name}")
        parts.label_buttons(task, account, give)
        if given:
            st.button(
                "Undo",
                key=f"undo {given[-1]}",
                help="Takes back your last label of this account. The one that it replaced counts again.",
                on_click=lambda: voting.withdraw(connection.graph(), given[-1].number),
            )
