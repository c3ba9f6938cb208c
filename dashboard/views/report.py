"""The report's editor: its title, findings and notes beside a preview, and the buttons that write it."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from analytics.finding import Weight
from analytics.report import front_page, kind_of, outline, rendering
from analytics.report.front_page import Block, FrontPage
from cypher.graph import Graph
from cypher.project import Project, state
from cypher.results import ledger
from cypher.results.records import Outline, Report
from dashboard import address, downloads, markup, outstanding, parts, running
from dashboard.context import Context
from dashboard.jobs import Job

ICON = "description"
REPORTS = {
    "named": "The named report names accounts, and quotes their posts.",
    "pseudonymised": "The pseudonymised report describes only groups. It leaves out your title and notes.",
}
PREVIEW_HEIGHT = 1050  # pixels
_USUAL = {Weight.NOTHING: "As not found", Weight.MINOR: outline.SHOWN["line"]}


def show(context: Context) -> None:
    graph = context.graph
    parts.heading("Report")
    if not graph.project.loads():
        markup.notice("There is nothing to report on yet.")
        markup.show(markup.link("Add your files, or try a sample collection", "data"), kind="lead")
        return
    for column, (kind, meaning) in zip(st.columns(len(REPORTS)), REPORTS.items(), strict=True):
        with column:
            with st.container(horizontal=True, vertical_alignment="center"):
                offer(graph, kind)
            markup.remark(meaning)
    with st.spinner("Drawing the first page..."):
        # While a command holds the project, a finding that is worked out on demand is missing.
        front = _front_page(context, (graph.project.path, ledger.fingerprint(graph.project), graph.project.is_locked()))
    chosen = state.OUTLINE.get(graph.project)
    left, right = st.columns([1, 2])
    with left:
        outstanding.offer(context)
        _edit(graph.project, front, chosen)
    with right.card("The first page", caption="Your changes are saved as you make them", height="content"):
        # The template escapes every value, and its own policy forbids scripts and requests.
        st.iframe(rendering.preview(front.following(chosen)), height=PREVIEW_HEIGHT, alt="The report's first page")


@st.cache_resource(max_entries=1, show_spinner=False)
def _front_page(_context: Context, state_of_project: tuple[Path, str, bool]) -> FrontPage:
    return front_page.make(_context.graph, front_page.stored_findings(_context.graph, _context.results.values()))


def _edit(project: Project, front: FrontPage, chosen: Outline) -> None:
    title = _bound(project, "title", chosen.title, lambda now, text: replace(now, title=text))
    ours = front.following(replace(chosen, title="")).title
    st.text_input("Title", chosen.title, placeholder=ours, max_chars=outline.MAX_TITLE, **title)
    bound = _bound(project, "introduction", chosen.introduction, lambda now, text: replace(now, introduction=text))
    hint = "What the reader should know first"
    st.text_area("Introduction", chosen.introduction, placeholder=hint, max_chars=outline.MAX_NOTE, **bound)
    front = front.ordered(chosen)
    for kind in front.kinds:
        _finding(project, next(block for block in front.blocks if block.kind == kind), front.kinds, chosen)
    if chosen.order:
        st.button("Order by what matters", on_click=_change, args=(project, lambda now: replace(now, order=[])))


def _finding(project: Project, block: Block, order: list[str], chosen: Outline) -> None:
    kind, at = block.kind, order.index(block.kind)

    def move(to: int) -> None:
        others = [each for each in order if each != kind]
        _change(project, lambda now: replace(now, order=[*others[:to], kind, *others[to:]]))

    def with_place(now: Outline, how: Any) -> Outline:
        return replace(now, shown={key: value for key, value in (now.shown | {kind: how}).items() if value})

    with st.container(border=True, key=f"finding-{kind}", gap="xsmall"):
        markup.show(markup.strong(block.point.question))
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            places = {"": f"{_USUAL.get(block.point.weight, outline.SHOWN['full'])} (default)"} | outline.SHOWN
            how = chosen.shown.get(kind, "")
            st.selectbox(
                f"How to show the {kind}",
                places,
                list(places).index(how),
                places.__getitem__,
                label_visibility="collapsed",
                **_bound(project, f"place of {kind}", how, with_place),
            )
            for label, to in (("Up", at - 1), ("Down", at + 1)):
                st.button(label, f"{label} {kind}", on_click=move, args=(to,), disabled=not 0 <= to < len(order))
        note = chosen.notes.get(kind, "")
        st.text_area(
            f"Your note on the {kind}",
            note,
            height=68,
            placeholder="Your note",
            max_chars=outline.MAX_NOTE,
            label_visibility="collapsed",
            **_bound(project, f"note on {kind}", note, lambda now, text: replace(now, notes=now.notes | {kind: text})),
        )


def _bound(project: Project, name: str, stored: str, apply: Callable[[Outline, Any], Outline]) -> address.Arguments:
    """A widget that saves its own field only, so two tabs don't undo each other. A new stored value renews it."""
    key = f"{name} {hash(stored)}"
    return address.watched(key, lambda: _change(project, lambda now: apply(now, st.session_state[key])))


def _change(project: Project, apply: Callable[[Outline], Outline]) -> None:
    outline.keep(project, apply(state.OUTLINE.get(project)))


def folder(project: Project, kind: str) -> Path:
    return project.path / "reports" / kind


def offer(graph: Graph, kind: str) -> None:
    """The button that writes one of the REPORTS, and its downloads if it is up to date."""
    page = folder(graph.project, kind) / "report.html"
    command = ["analytics", "report", str(page.parent), *(["--pseudonymise"] if kind == "pseudonymised" else [])]
    running.button(graph.project, f"Write the {kind} report", Job(f"Writing the {kind} report", command))
    record = ledger.read(graph, Report, str(page))
    files = [page.with_name(name) for name in record.files] if record else []
    # Check the kind in the file itself, since a command may have written the other kind to this folder.
    if not record or not all(map(Path.exists, files)) or kind_of(page) != kind:
        return
    if record.out_of_date:
        markup.notice(f"The project has changed since the {kind} report of {record.made}. Write it again.", "warning")
    else:
        downloads.file(f"Download the {kind} report", f"flocklens-{kind}-report.zip", lambda: _zipped(files))


def _zipped(files: list[Path]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in files:
            archive.write(path, path.name)
    return packed.getvalue()
