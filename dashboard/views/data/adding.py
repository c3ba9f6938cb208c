"""Adding files: choose them, see how they would be read, correct that, and load them."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from cypher.project import Project
from cypher.wording import counted
from dashboard import address, jobs, markup, messages, running
from dashboard.context import Context
from dashboard.jobs import Job
from dashboard.views.data import correcting, shared
from ingest import preview, sample, uploads
from ingest.cli.load_report import totals
from ingest.options import Options
from ingest.preview import FilePreview, Preview
from ingest.records import sentence
from ingest.undo import history

UPLOADER = shared.Uploader("posts upload")
FILES_SHOWN = 12
UNUSABLE = {"failed": "can't be read", "passed over": "is passed over"}


def show(context: Context) -> None:
    project, state = context.graph.project, st.session_state
    if jobs.is_running(project):
        markup.remark("Files can be added when the running job has ended.")
        return
    if not (paths := _choose(project)):
        state["files to add"], state["previews"] = None, {}
        _offer_sample(project)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        markup.show(markup.strong("To add:"), " ", markup.tags(uploads.shown(project, path) for path in paths))
        st.button("Discard", on_click=_discard, args=(project,))
    stamp = repr([UPLOADER.key, *((path, path.exists() and path.stat().st_mtime_ns) for path in paths)])
    if state.get("files to add") != stamp:
        state["files to add"], state["previews"] = stamp, {}
        correcting.reset()
    top, below = st.container(), st.container()
    options = correcting.options(stamp)
    with top:
        found = _preview(project, "as found", paths, replace(options, columns={}))
    with below.card("How it is read", height="content"):
        file = _choose_file(found, stamp)
        if options.columns:
            paths = found.like(file, paths)
            found = _preview(project, "corrected", paths, options)
            file = next((each for each in found.files if each.report.path == file.report.path), file)
        _show_file(file, options)
    with top:
        _outcome(project, found, paths, options)


def _choose(project: Project) -> list[Path]:
    left, right = st.columns(2)
    with left:
        if files := UPLOADER.show("Upload posts, accounts, edges or features", accept_multiple_files=True):
            for file in files:
                uploads.keep(project, file.name, file.getvalue())
            UPLOADER.empty(*files)
            st.rerun()
    typed = right.text_input(
        "Or give the path of a file or folder, of any size",
        key=f"path with {UPLOADER.key}",
        placeholder="~/Downloads/tweets",
    ).strip()
    return [*uploads.waiting(project), *([uploads.typed_path(typed)] if typed else [])]


def _discard(project: Project) -> None:
    if not jobs.is_running(project):  # another tab may be loading them
        uploads.discard(project)
    UPLOADER.empty()


def _offer_sample(project: Project) -> None:
    markup.remark("JSON, CSV, Parquet, workbooks and zips are told apart by content. You see how they read first.")
    if not project.loads():
        with st.card("No data yet?", height="content"):
            markup.show(
                f"Try Flocklens on {sample.TWEETS:,} synthetic posts by {sample.USERS:,} invented accounts. "
                "They are removed when you load files of your own."
            )
            running.button(project, "Load the synthetic sample", Job("Loading the sample", ["ingest", "sample"]))


def _preview(project: Project, name: str, paths: list[Path], options: Options) -> Preview:
    """The latest of each `name` is kept."""
    kept = st.session_state["previews"]
    if name not in kept or kept[name][0] != (paths, options):
        with st.spinner("Reading..."):
            kept[name] = (paths, options), preview.preview(project, paths, options)
    return kept[name][1]


def _outcome(project: Project, found: Preview, paths: list[Path], options: Options) -> None:
    reports = sorted((each.report for each in found.files), key=lambda report: report.status != "failed")
    rows = [
        {
            "File": report.name,
            "Read as": ", ".join(report.formats) or markup.quiet(UNUSABLE[report.status]),
            "Records": sum(report.formats.values()) or None,
            "Rejected": report.rejected or None,
        }
        for report in reports[:FILES_SHOWN]
    ]
    with st.card("What would be loaded", height="content"):
        markup.show(markup.table(rows))
        if more := len(reports) - len(rows) + len(found.unread):
            markup.remark(f"And {counted(more, 'more file')}.")
        if not (usable := found.worth_loading(paths)):
            markup.remark("Nothing can be loaded as it is.")
            return
        first, *rest = totals(found.understood, reports)
        markup.show(markup.block("lead", first), *(markup.block("quiet", line) for line in rest))
        if not found.is_whole:
            markup.remark("These counts are of the beginning only. The load reads everything.")
        known = {entry.name for entry in history.entries(project)}
        if again := [report.name for report in reports if report.name in known]:
            advice = "If this is the same file, and you want it read in another way, unload that one first."
            markup.notice(f"The project already has a file named {again[0]}. {advice}", "warning")
        if (options.columns or options.layout) and not any(each.is_corrected for each in found.files):
            markup.notice("No file can be read with the columns or layout that you chose. Change that below.", "error")
        else:
            _load_button(project, usable, options)


def _load_button(project: Project, paths: list[Path], options: Options) -> None:
    load = ["ingest", "features" if options.features else "load", *options.arguments(), "--", *map(str, paths)]
    label, job = "Load", Job("Loading", load)
    if synthetic := sample.entries(project):
        unload = ["ingest", "unload", "--yes", *(entry.id for entry in synthetic)]
        # The refresh leaves no result that was made from the sample.
        label, job = "Remove the sample, and load", Job("Loading", unload, [load, ["analytics", "refresh"]])
    if st.button(label, type="primary"):
        UPLOADER.empty()
        running.start(project, job)


def _choose_file(found: Preview, key: str) -> FilePreview:
    files = {each.report.name: each for each in sorted(found.files, key=_need_of_a_look, reverse=True)}
    if len(files) == 1:
        return found.files[0]
    return files[st.selectbox("File", files, **address.watched(f"file of {key}", correcting.reset))]


def _show_file(file: FilePreview, options: Options) -> None:
    report = file.report
    if report.reason:
        lead = f"{report.name} {UNUSABLE[report.status]}:"
        messages.show(sentence("", report.reason), "error" if report.status == "failed" else "info", lead)
    if report.formats:
        markup.show(*map(_post, file.posts))
        shared.reading(report)
    correcting.columns(file, options)


def _need_of_a_look(file: FilePreview) -> tuple[bool, ...]:
    return file.report.status == "failed", bool(file.columns), bool(file.report.formats)


def _post(row: dict[str, str]) -> str:
    """With no link, since its account is not in the project yet."""
    author = markup.strong(markup.name_of(row, "author")) if row["author"] else "Author unknown"
    details = markup.joined([markup.when(row["time"]), row["kind"], f"id {row['id']}"], " · ")
    return markup.block("post", markup.block("head", author, markup.quiet(details)), markup.block("text", row["text"]))
