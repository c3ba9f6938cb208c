"""The results that are missing or out of date, and the one button that makes them all."""

from pathlib import Path

from analytics import refresh
from analytics.finding import StoredFinding
from analytics.findings import FINDINGS
from cypher import relations
from cypher.results.records import Relations
from dashboard import markup, running
from dashboard.context import Context
from dashboard.jobs import Job


def offer(context: Context, report: Path | None = None) -> bool:
    """Say what there is to do, with its button, and return whether there is anything.

    With `report`, the job ends by writing the named report to that folder.
    """
    project = context.graph.project
    if project.has_unfinished_load():  # the top of every page has the button for that
        markup.show("Finish the interrupted load first.")
        return True
    not_made, unsupported = refresh.missing(project), _without_data(context)
    to_make = [kind for kind in not_made if kind.KIND not in unsupported]
    stale = [result.title.removeprefix("the ") for result in context.results.values() if result.out_of_date]
    facts = {
        "Not made yet": [kind.KIND for kind in to_make],
        "Out of date": stale,
        "Too little data": [kind.KIND for kind in not_made if kind not in to_make],
    }
    if any(facts.values()):
        markup.show(markup.facts({name: ", ".join(titles) for name, titles in facts.items()}))
    commands = [list(kind.COMMAND) for kind in to_make]
    if stale:
        commands.append(running.updating().command)
    if not commands:
        return False
    if report:
        markup.remark("The button also writes the named report.")
        commands.append(["analytics", "report", str(report)])
    if to_make and len(not_made) == sum(issubclass(kind, StoredFinding) for kind in FINDINGS):
        label, title = "Run everything that needs no labels", "Running everything"
        commands = commands[-1:] if report else commands  # a report makes the findings itself, several at a time
    else:
        label, title = "Bring everything up to date", "Bringing everything up to date"
    running.button(project, label, Job(title, commands[0], commands[1:]), primary=True)
    return True


def _without_data(context: Context) -> set[str]:
    """The findings that the collection has no data for. A link or hashtag ties accounts only if they share it."""
    counts = context.graph.relationship_counts()
    record = context.result(Relations)
    is_projected = record and not record.out_of_date
    has_ties = any(
        counts[each.stored_as] if is_projected and not (each.directed and each.made_from) else each.has_data(counts)
        for each in relations.of(context.graph.project)
    )
    has_data = dict.fromkeys(("topics", "stories", "rings"), counts["POSTED"]) | {"clusters": has_ties}
    return {kind for kind, has in has_data.items() if not has}
