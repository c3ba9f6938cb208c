"""What is loaded, what was found in it, which questions it can answer, and what to do next."""

import streamlit as st

from analytics.explore import languages
from analytics.explore.coverage.method import COVERAGE_QUERIES, make_coverage
from analytics.explore.coverage.record import Coverage
from analytics.explore.palette import COLOURS, GREY
from analytics.finding import Weight
from analytics.report import front_page
from analytics.training.record import Predictions
from cypher.graph import accounts
from cypher.graph.statements import statement
from cypher.project import LoadedFile, state
from cypher.relations import of as relations_of
from cypher.results import summary
from cypher.results.records import Relations, Summary
from dashboard import charts, connection, markup, menu, messages, outstanding, parts, running
from dashboard.context import Context

ICON = "home"
ENOUGH_LABELS = 25  # of each class
VERDICTS = {"yes": COLOURS[2], "partly": COLOURS[1], "no": GREY}
# The pages that need no labels, in the order in which to read them.
FIRST_PAGES = {
    "stories": "See what was talked about",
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
    with right.card("Next step"):
        _next_step(context, covered)
    with left:
        has_findings = _findings(context)
    with (st if has_findings else left).card("What this collection can answer"):
        _answers(covered)
    if counts.collected_tweets:
        _posts(covered)
        _rankings(found)
    left, right = st.columns(2)
    with left.card("Relations between accounts"):
        _relations(context, relationships)
    with right.card("Files"):
        _files(graph.project.loads())


def _findings(context: Context) -> bool:
    """The sentences of the report's first page, in its order, even those left out. Returns whether there are any."""
    graph = context.graph
    front = front_page.make(graph, front_page.stored_findings(graph, context.results.values()), figures=False)
    if not (front := front.ordered(state.OUTLINE.get(graph.project))).blocks:
        return False
    stale = {result.KIND for result in context.results.values() if result.out_of_date}
    with st.card("What was found"):
        for block in sorted(front.blocks, key=lambda block: block.point.weight == Weight.NOTHING):
            point, page = block.point, menu.page_of(block.kind)
            remarks = [
                "Out of date." if block.kind in stale else None,
                point.scope and point.scope.sentence(),
                point.limit,
            ]
            question = markup.strong(markup.link(point.question, page) if page else point.question)
            answer = markup.quiet(point.answer) if point.weight == Weight.NOTHING else point.answer
            markup.show(markup.block("", question, answer), markup.block("small", markup.quiet(markup.joined(remarks))))
        markup.show(markup.link("Edit and write the report", "report"))
    return True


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
        markup.show(
            "Everything is up to date. Check the evidence, then ", markup.link("write the report", "report"), "."
        )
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
        markup.show(markup.ranking(languages.by_name(found.languages).items()))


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
