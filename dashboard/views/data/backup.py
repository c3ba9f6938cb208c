"""Backing the project up."""

from datetime import date

import streamlit as st

from cypher.graph import external_uri
from dashboard import markup, running
from dashboard.context import Context
from dashboard.jobs import Job
from ingest.uploads import typed_path


def show(context: Context) -> None:
    project = context.graph.project
    markup.remark(
        "A backup is one zip file with the data, labels, audits, models and results. The database stops while the "
        "file is written. Keep a copy on another disk."
    )
    usual = project.path.with_name(f"{project.path.name}-{date.today()}.zip")
    out = typed_path(st.text_input("File to write, outside the project's folder", str(usual)))
    restart = [] if external_uri() else [["cypher", "start"]]
    running.button(
        project, "Write the backup", Job("Backing up", ["cypher", "backup", str(out)], restart), primary=True
    )
    markup.show(markup.table([{"Backups": copy.path} for copy in project.copies() if copy.kind == "backup"]))
