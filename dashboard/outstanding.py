"""The results that are missing or out of date, and the one button that makes them all."""

from pathlib import Path

from analytics import refresh
from analytics.finding import StoredFinding
from analytics.findings import FINDINGS
from cypher.results.records import Relations
from cypher.schema import RELATIONS, SHARED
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
    absent = {kind.KIND: kind for kind in refresh.missing(project)}
    lacking = _without_data(context)
    missing = [kind for kind in absent if kind not in lacking]
    stale = [result.title.removeprefix("the ") for result in context.results.values() if result.out_of_date]
    facts = {"Not made yet": missing, "Out of date": stale, "Too little data": [k for k in absent if k in lacking]}
    if any(facts.values()):
        markup.show(markup.facts({name: ", ".join(titles) for name, titles in facts.items()}))
    commands = [list(absent[kind].COMMAND) for kind in missing]
    if stale:
        commands.append(running.updating().command)
    if not commands:
        return False
    if report:
        markup.remark("The button also writes the named report.")
        commands.append(["analytics", "report", str(report)])
    if len(absent) == sum(issubclass(kind, StoredFinding) for kind in FINDINGS) and missing:
        label, title = "Run everything that needs no labels", "Running everything"
    else:
        label, title = "Bring everything up to date", "Bringing everything up to date"
    running.button(project, label, Job(title, commands[0], commands[1:]), primary=True)
    return True


def _without_data(context: Context) -> set[str]:
    """The kinds of result that the collection can't give. A link or hashtag ties accounts only if they share it."""
    counts = context.graph.relationship_counts()
    relations = context.result(Relations)
    is_projected = relations and not relations.out_of_date
    has_ties = any(counts[each.stored_as if is_projected and each in SHARED else each.made_from] for each in RELATIONS)
    has_data = {"stories": counts["POSTED"], "rings": counts["POSTED"], "clusters": has_ties}
    return {kind for kind, has in has_data.items() if not has}
