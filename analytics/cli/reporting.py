"""The commands `analytics audit` and `analytics report`."""

from pathlib import Path
from typing import Annotated

import typer

from analytics.cli import printing
from analytics.options import TaskOption
from cypher.commands import JsonOption, ProjectOption, connected, show, show_json
from cypher.output.progress import say

app = typer.Typer()


@app.command()
def audit(
    task: TaskOption = "bot",
    cluster: Annotated[int | None, typer.Option(help="Audit this cluster, not all accounts.")] = None,
    size: Annotated[int | None, typer.Option(min=1, help="How many accounts to draw. Default: 200.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: a random seed, which is recorded.")] = None,
    new: Annotated[bool, typer.Option("--new", help="Draw a new sample even if there is one.")] = False,
    out: Annotated[Path | None, typer.Option(help="Where to write the sheet to fill in.")] = None,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Draw a random sample to label; once it is labelled, estimate each class's share."""
    from analytics import audit as auditing
    from cypher.labels import audits

    with connected(project) as graph:
        chosen, sheet = auditing.latest_or_new(graph, task, size, cluster, seed, new, out)
    found, sample = auditing.assess(graph.project, chosen), list(audits.sample(graph.project, chosen))
    show_json(vars(found) | {"sheet": str(sheet), "sample": sample}) if as_json else printing.show_audit(found, sheet)


@app.command()
def report(
    out: Annotated[Path, typer.Argument(help="A folder, or the name of the HTML file.")],
    pseudonymise: Annotated[bool, typer.Option("--pseudonymise", help="Describe groups, and name nobody.")] = False,
    whole_network: Annotated[
        bool, typer.Option("--whole-network", help="Put every account and tie in network.gexf, however many.")
    ] = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Write a report to hand over: one HTML file, its tables as CSV and as a workbook, and a network for Gephi."""
    from analytics.report import write_report
    from cypher.results import ledger

    with connected(project) as graph:
        page, *others = write_report(graph, out, pseudonymise, whole_network)
        for sentence in ledger.warnings(graph):
            say(sentence)
    if as_json:
        return show_json({"report": str(page), "files": list(map(str, others)), "pseudonymised": pseudonymise})
    show(f"Wrote {page}, and beside it {', '.join(path.name for path in others)}")
    return show(
        "This is a PSEUDONYMISED report: it describes groups, and names nobody."
        if pseudonymise
        else "This is a NAMED report: it names accounts and quotes their posts. --pseudonymise writes one that doesn't."
    )
