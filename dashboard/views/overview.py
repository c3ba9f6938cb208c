"""What is loaded, which questions it can answer, and what to do next."""

import io
import zipfile
from pathlib import Path

import streamlit as st

from analytics.explore.coverage.method import COVERAGE_QUERIES, make_coverage
from analytics.explore.coverage.record import Coverage
from analytics.explore.palette import COLOURS, GREY
from analytics.training.record import Predictions
from cypher.graph import Graph, accounts
from cypher.graph.statements import statement
from cypher.project import LoadedFile, Project
from cypher.relations import of as relations_of
from cypher.results import ledger, summary
from cypher.results.records import Relations, Report, Summary
from dashboard import charts, connection, downloads, markup, messages, outstanding, parts, running
from dashboard.context import Context
from dashboard.jobs import Job

ICON = "home"
ENOUGH_LABELS = 25  # of each class
REPORTS = {
    "named": "The named report names accounts, and quotes their posts.",
    "pseudonymised": "The pseudonymised report describes groups, and names nobody.",
}
VERDICTS = {"yes": COLOURS[2], "partly": COLOURS[1], "no": GREY}
# The pages that need no labels, in the order in which to read them.
FIRST_PAGES = {
    "stories": "See what is spreading",
    "signs": "Check who looks automated",
    "clusters": "Find the groups",
    "rings": "Look for accounts that act together",
    "sides": "Tell the sides apart by a few terms",
}


def show(context: Context) -> None:
    graph = context.graph
    parts.heading("Overview")
    with st.spinner("Summing up the collection..."):
        found, covered = summary.read(graph), make_coverage(graph)
    for name in summary.QUERIES.values():
        connection.note(statement(name), {"limit": summary.SHOWN})
    for name in COVERAGE_QUERIES:
        connection.note(statement(name), covered.period.parameters() | {"only": None})
    (counts,) = found.counts
    if not counts.users:
        markup.notice("This project is empty.")
        markup.show(markup.link("Add your files, or try a sample collection", "data"), kind="lead")
        return
    markup.show(markup.block("lead", covered.headline), markup.quiet(covered.limit) if covered.posts else None)
    relationships = graph.relationship_counts()
    numbers = {
        "Collected tweets": counts.collected_tweets,
        "Accounts seen": counts.users,
        "With a profile": counts.profiles,
        "Follows": relationships["FOLLOWS"],
        "Hashtags": counts.hashtags,
        "Links": counts.urls,
    }
    notes = {"Accounts seen": "Also counts the accounts that posts only name, such as in a mention."}
    for column, (name, count) in zip(st.columns(len(numbers)), numbers.items(), strict=True):
        column.metric(name, f"{count:,}", help=notes.get(name), border=True)
    left, right = st.columns([2, 1])
    with left.card("What this collection can answer"):
        _answers(covered)
    with right.card("Next step"):
        _next_step(context, covered)
    if counts.collected_tweets:
        _posts(covered)
        _rankings(found)
    left, middle, right = st.columns(3)
    with left.card("Relations between accounts"):
        _relations(context, relationships)
    with middle.card("Files"):
        _files(graph.project.loads())
    with right.card("Report"):
        _reports(graph)


def _answers(covered: Coverage) -> None:
    rows = [
        {
            "question": markup.strong(each.question),
            "verdict": markup.chip(each.verdict.capitalize(), VERDICTS[each.verdict]),
            "why": each.why,
        }
        for each in covered.answers
    ]
    markup.show(markup.table(rows, header=False))


def _posts(covered: Coverage) -> None:
    left, right = st.columns([2, 1])
    with left.card(f"Posts per {covered.bars[0].unit}" if covered.bars else "Time covered"):
        _time(covered)
    with right.card("Posts per account", caption="Accounts, by their number of posts"):
        bands = (band for band in covered.posts_per_account if band.accounts)
        markup.show(markup.ranking((band.name, band.accounts) for band in bands))


def _time(covered: Coverage) -> None:
    if not covered.bars:
        markup.remark("No collected tweet has a time.")
        return
    charts.slices(covered.bars)
    apart = "The slices are side by side, without the time between them." if len(covered.bars) > 1 else None
    markup.remark("Times are in UTC.", apart, covered.left_out)


def _first_pages(covered: Coverage) -> None:
    unanswerable = {each.topic for each in covered.answers if each.verdict == "no"}
    for number, (page, text) in enumerate(FIRST_PAGES.items(), 1):
        note = markup.quiet(" (too little data)") if page in unanswerable else None
        markup.show(f"{number}. ", markup.link(text, page), note)


def _next_step(context: Context, covered: Coverage) -> None:
    project, task = context.graph.project, context.task
    given = accounts.tally(context.graph, f"label_{task.name}") if task else {}
    has_work = outstanding.offer(context)
    if not task or not given:
        markup.show("Begin with these pages, which need no labels.")
        _first_pages(covered)
        markup.remark("After that,", markup.link("label some accounts", "label"), "to teach a model your own question.")
    elif has_work:
        return
    elif context.result(Predictions):
        markup.show("Everything is up to date. Check the evidence, then write the report below.")
        _first_pages(covered)
        markup.remark("Also", markup.link("check the predictions, and audit them", "predictions"))
    elif min((given.get(name, 0) for name in task.classes), default=0) < ENOUGH_LABELS:
        markup.show(
            f"Label about {ENOUGH_LABELS} accounts of each class, so that a model can learn the rest. ",
            markup.link("Start labelling", "label"),
        )
    else:
        markup.show(f"Task {task.name} has {sum(given.values()):,} labels. Train a model on them.")
        running.button(project, "Train", running.training(task.name), primary=True)


def _rankings(found: Summary) -> None:
    left, middle, right = st.columns(3)
    with left.card("Hashtags", caption="By the accounts that used them"):
        tags = {row["hashtag"]: row["accounts"] for row in found.hashtags}
        markup.show(markup.ranking((markup.link(f"#{tag}", "posts", hashtag=tag), n) for tag, n in tags.items()))
    with middle.card("Sites", caption="By the accounts that linked to them"):
        rows = ((markup.link(row["domain"], "posts", link=row["domain"]), row["accounts"]) for row in found.domains)
        markup.show(markup.ranking(rows))
    with right.card("Languages", caption="Collected tweets, as the platform marked them"):
        markup.show(markup.ranking((row["language"], row["tweets"]) for row in found.languages))


def _relations(context: Context, relationships: dict[str, int]) -> None:
    rows, record = [], context.result(Relations)
    for relation in relations_of(context.graph.project):
        built = record or not relation.is_projected
        remark = "no data" if not relation.has_data(relationships) else None if built else "not built yet"
        rows.append(
            {"Relation": relation.name, "Edges": markup.quiet(remark) if remark else relationships[relation.stored_as]}
        )
    markup.show(markup.table(rows))
    if record and record.out_of_date:  # "Next step" has the button
        markup.remark(messages.as_markup(record.warning))


def _files(loads: list[LoadedFile], shown: int = 8) -> None:
    worst_first = sorted(loads, key=lambda load: -load.rejected)
    markup.show(markup.table([{"File": load.name, "Rejected records": load.rejected} for load in worst_first[:shown]]))
    if len(loads) > shown:
        markup.remark(f"And {len(loads) - shown:,} more.")


def _reports(graph: Graph) -> None:
    markup.show("A report is one HTML file, with CSV tables and a network for Gephi.")
    for kind, meaning in REPORTS.items():
        markup.remark(meaning)
        offer_report(graph, kind)


def report_folder(project: Project, kind: str) -> Path:
    return project.path / "reports" / kind


def offer_report(graph: Graph, kind: str) -> None:
    page = report_folder(graph.project, kind) / "report.html"
    command = ["analytics", "report", str(page.parent), *(["--pseudonymise"] if kind == "pseudonymised" else [])]
    running.button(graph.project, f"Write the {kind} report", Job(f"Writing the {kind} report", command))
    record = ledger.read(graph, Report, str(page))
    files = [page.with_name(name) for name in record.files] if record else []
    # Check the kind in the file itself, since a command may have written the other kind to this folder.
    if not record or not all(map(Path.exists, files)) or f"<title>{kind.title()} ".encode() not in page.read_bytes():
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
