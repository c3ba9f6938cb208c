"""Erasing accounts on request."""

import streamlit as st

from cypher.project import Project
from dashboard import jobs, markup, messages, running
from dashboard.context import Context
from dashboard.jobs import Job
from dashboard.views.data import shared
from ingest import uploads
from ingest.cli.forgetting import what_will_go
from ingest.undo import forget, requests

UPLOADER = shared.Uploader("forget upload")
# The button, and the job's title.
_ERASING = "Yes, erase them", "Erasing"
_KEEPING_OUT = "Keep them out of later loads", "Keeping unmatched accounts out of later loads"


def show(context: Context) -> None:
    project, state = context.graph.project, st.session_state
    markup.remark("Forgetting erases accounts, with their posts and labels, and keeps them out of later loads.")
    left, right = st.columns(2)
    with right:
        file = UPLOADER.show("Or upload a list, or a compliance file")
    typed = left.text_area(
        "Ids or handles, or links to profiles", key=f"typed with {UPLOADER.key}", disabled=bool(file)
    )
    request = file.getvalue() if file else "\n".join(requests.split(typed)).encode()
    if st.button("Show what would be erased", disabled=jobs.is_running(project)):
        state.pop("forget plan", None)
        with (
            st.spinner("Looking..."),
            uploads.passing(project, "the list", request) as path,
            messages.errors_shown(folder=path.parent),
        ):
            found = forget.plan(project, [str(path)])
            state["forget plan"] = request, what_will_go(found), found.finds_nothing
    shown_for, plan, finds_nothing = state.get("forget plan", (None, "", False))
    if shown_for != request:
        return
    markup.notice("\n".join([plan, *_out_of_reach(project)]), "warning")
    action, title = _KEEPING_OUT if finds_nothing else _ERASING
    if st.button(f"{action}. It can't be undone", type="primary", disabled=jobs.is_running(project)):
        # In a file, so that the job's record names nobody.
        job = Job(title, ["ingest", "forget", "--yes", str(uploads.keep_request(project, request))])
        del state["forget plan"]
        UPLOADER.empty(*filter(None, [file]))
        running.start(project, job)


def _out_of_reach(project: Project) -> list[str]:
    copies = (f"  {copy.kind}: {copy.path}" for copy in forget.out_of_reach(project))
    return [
        "Flocklens can't erase these copies, so delete them yourself:",
        "  your own input files and downloads",
        *copies,
    ]
