"""Erasing accounts on request."""

import streamlit as st

from cypher.project import Project
from dashboard import markup, running
from dashboard.context import Context
from dashboard.jobs import Job
from dashboard.views.data import shared
from ingest import uploads
from ingest.cli.printing import what_will_go
from ingest.undo import forget

UPLOADER = shared.Uploader("forget upload")


def show(context: Context) -> None:
    project, state = context.graph.project, st.session_state
    markup.remark("Erases accounts with their posts and labels from the project, and keeps them out of later loads.")
    left, right = st.columns(2)
    with right:
        file = UPLOADER.show("Or upload a list, or a compliance file")
    typed = left.text_area("Ids or handles", key=f"typed with {UPLOADER.key}", disabled=bool(file))
    request = file.getvalue() if file else "\n".join(typed.replace(",", " ").split()).encode()
    if st.button("Show what would be erased", disabled=running.is_busy(project)):
        with st.spinner("Looking..."), uploads.passing(project, "the list", request) as path:
            state["forget plan"] = request, what_will_go(forget.plan(project, [str(path)]))
    shown_for, plan = state.get("forget plan", (None, ""))
    if shown_for != request:
        return
    markup.notice("\n".join([plan, *_out_of_reach(project)]), "warning")
    if st.button("Yes, erase them. It can't be undone", type="primary", disabled=running.is_busy(project)):
        # In a file, so that the job's record names nobody.
        job = Job("Erasing", ["ingest", "forget", "--yes", str(uploads.keep_request(project, request))])
        del state["forget plan"]
        UPLOADER.empty(*filter(None, [file]))
        running.start(project, job)


def _out_of_reach(project: Project) -> list[str]:
    copies = (f"  {copy.kind}: {copy.path}" for copy in forget.out_of_reach(project))
    return ["These are not erased, and are for you to delete:", "  your own input files and downloads", *copies]
