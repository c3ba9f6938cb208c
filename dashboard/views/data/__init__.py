"""The Data page: what goes into the project and what comes out of it, with no terminal."""

import streamlit as st

from cypher.wording import counted
from dashboard import address, markup, messages, outstanding, parts, running
from dashboard.context import Context
from dashboard.views import report
from dashboard.views.data import adding, backup, forgetting, label_import, loaded
from ingest import sample

ICON = "database"
SECTIONS = {
    "Add files": adding.show,
    "What is loaded": loaded.show,
    "Import labels": label_import.show,
    "Forget accounts": forgetting.show,
    "Back up": backup.show,
}


def show(context: Context) -> None:
    project = context.graph.project
    parts.heading("Data")
    with st.container():  # so that the sections keep their place when these come and go
        running.show_problems(project)
        if sample.entries(project):
            markup.notice("This project holds the synthetic sample. No account or post in it is real.", "warning")
        if project.loads():
            _briefing(context)
    bound = address.choice("view", SECTIONS, default="Add files")
    chosen = st.segmented_control("Section", SECTIONS, required=True, label_visibility="collapsed", **bound)
    with messages.errors_shown():
        SECTIONS[chosen](context)


def _briefing(context: Context) -> None:
    project = context.graph.project
    with st.card("From the data to a briefing", height="content"):
        markup.show(f"{counted(len(project.loads()), 'file')} in the project.")
        context.warn_of_rejects()
        if not outstanding.offer(context, report.folder(project, "named")):
            with st.container(horizontal=True, vertical_alignment="center"):
                report.offer(context.graph, "named")
                markup.show(markup.link("Give it a title and notes", "report"), width="content")
