"""Importing a table of labels. That takes seconds, so it runs in the page and not as a job."""

from pathlib import Path

import streamlit as st

from cypher.project import Project
from dashboard import jobs, markup, messages, wording
from dashboard.context import Context
from dashboard.views.data import shared
from dashboard.wording import BOXES
from ingest import preview, uploads
from ingest.cli.printing import describe_labels
from ingest.files import inputs
from ingest.label_files import import_labels
from ingest.options import Options, pairs

UPLOADER = shared.Uploader("labels upload")
FIELDS = ("user_id", "screen_name", "label")


def show(context: Context) -> None:
    project = context.graph.project
    markup.remark(
        "Upload a table with a column of ids or handles, and one of labels. "
        "It may also have the columns group, split and annotator."
    )
    if file := UPLOADER.show("Upload labels"):
        st.session_state.pop("label report", None)
        with uploads.passing(project, file.name, file.getvalue()) as path, messages.errors_shown(folder=path.parent):
            if _form(context, project, path):
                UPLOADER.empty(file)
                st.rerun()
    elif report := st.session_state.get("label report"):
        markup.notice("\n".join(describe_labels(report)), "done")
        shared.rejects(report.rejects, len(report.rejects))


def _form(context: Context, project: Project, path: Path) -> bool:
    task = st.text_input(
        BOXES["task"], placeholder="bot, stance, party…", help="A name for the question that the labels answer."
    ).strip()
    lists = st.columns(len(FIELDS))
    with st.expander("More settings: a bare list of accounts, other class names, encoding"):
        left, right = st.columns(2)
        all_listed = left.text_input(BOXES["all"], help="For a list of accounts that has no labels.")
        others = right.text_input(BOXES["others"], help="For the collected accounts that are not in that list.")
        renamed = left.text_input(BOXES["class"], placeholder="0=human, 4=bot", help="What the file's own labels mean.")
        with right:
            encoding = shared.encoding_list("encoding of labels")
    columns = preview.table_columns(inputs.expand([path])[0], Options(encoding).encoding)
    chosen = {
        field: place.selectbox(
            wording.field(field),
            columns,
            None,
            lambda name: shared.with_example(name, columns),
            placeholder="Found by its name",
        )
        for place, field in zip(lists, FIELDS, strict=True)
    }
    markup.remark(f"Rows that name no annotator are stored under {context.annotator or 'your login name'}.")
    if not st.button("Import", type="primary", disabled=jobs.is_running(project)):
        return False
    options = Options(encoding, {field: column for field, column in chosen.items() if column})
    rename = pairs(filter(str.strip, renamed.split(",")), "class", "label=class")
    with st.spinner("Importing..."):
        st.session_state["label report"] = import_labels(
            project, path, task, context.annotator, options, rename, all_listed.strip() or None, others.strip() or None
        )
    return True
