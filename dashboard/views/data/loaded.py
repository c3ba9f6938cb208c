"""What is loaded, with its rejects, and taking it back."""

import streamlit as st

from cypher.project import Project
from cypher.wording import counted
from dashboard import address, downloads, markup, running
from dashboard.context import Context
from dashboard.jobs import Job
from dashboard.views.data import shared
from ingest.cli.load_report import row_counts
from ingest.store.accounting import Rows
from ingest.undo import history, own_writes
from ingest.undo.history import Entry, Reading

LISTED = 15


def show(context: Context) -> None:
    project = context.graph.project
    entries, readings = history.entries(project)[::-1], history.readings(project)
    if not entries:
        markup.notice("Nothing is loaded yet.")
        return
    names = {entry.id: entry.name for entry in entries}
    rows = [
        {
            "File": markup.block("text", names[entry.id]),
            "Holds": entry.holds,
            "Rejected": readings[entry.id].summary.rejected or None if entry.id in readings else None,
            "Loaded": markup.when(entry.at),
        }
        for entry in entries
    ]
    skip = address.paged(len(rows), LISTED)
    markup.show(markup.table(rows[skip : skip + LISTED]))
    # Two files may have one name.
    labels = {id: f"{name} ({id})" for id, name in names.items()}
    if readings:
        with st.card("How a file was read", height="content"):
            worst_first = sorted(readings, key=lambda id: -readings[id].summary.rejected)
            _reading(readings[st.selectbox("File", worst_first, format_func=labels.__getitem__)])
    with st.card("Unload", height="content"):
        ids = st.multiselect("Files to take back", labels, format_func=labels.__getitem__, placeholder="Choose files")
        if ids:
            _unload(project, history.choose(project, ids), names)


def _reading(reading: Reading) -> None:
    summary = reading.summary
    facts = {"Read as": ", ".join(summary.formats)}
    if summary.has_chosen_columns:
        facts["Columns"] = markup.tags(f"{field} = {column}" for field, column in summary.columns.items())
    markup.show(markup.facts(facts))
    shared.unused_columns(summary)
    for sentence in row_counts(Rows(**summary.rows)):
        markup.remark(sentence)
    shared.reading(summary)
    if (file := reading.rejected_records) and file.exists():
        downloads.file("Download the rejected records", file.name, lambda: file)
        markup.remark("You can mend them, and add that file.")


def _unload(project: Project, chosen: list[Entry], names: dict[str, str]) -> None:
    lines = [
        "This takes back, with any labels that they brought:",
        *(f"  {names[entry.id]} ({entry.holds})" for entry in chosen[:LISTED]),
    ]
    if len(chosen) > LISTED:
        lines.append(f"  and {len(chosen) - LISTED:,} more")
    lines.append("Your own files stay as they are. To have the data back, add them again.")
    if history.damaged_among(project, chosen):
        lines.append(f"Their records are damaged. {own_writes.REBUILD}")
    markup.notice("\n".join(lines), "warning")
    job = Job("Unloading", ["ingest", "unload", "--yes", *(entry.id for entry in chosen)])
    running.button(project, f"Yes, unload {counted(len(chosen), 'file')}", job, primary=True)
