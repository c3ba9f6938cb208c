"""The `analytics` commands that need no labels."""

from pathlib import Path
from typing import Annotated

import typer

from analytics.cli import printing
from analytics.cli.clusters import show_clusters
from analytics.cli.options import ListCommand, RelationsOption, SeedOption, TaskOption, analysing, listed
from cypher.commands import JsonOption, ProjectOption, SinceOption, UntilOption, connected, show, show_json
from cypher.errors import FlocklensError
from cypher.output.progress import say
from cypher.period import Period
from cypher.project import Project

app = typer.Typer()


@app.command(cls=ListCommand)
def clusters(
    relations: RelationsOption = None,
    resolution: Annotated[float, typer.Option(help="A higher one gives smaller clusters.")] = 1.0,
    seed: SeedOption = 0,
    since: SinceOption = None,
    until: UntilOption = None,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Find communities of accounts, and describe each."""
    from analytics.clusters import make_clusters
    from cypher.results import ledger

    period = Period.of(since, until)
    with analysing(project) as graph:
        found = make_clusters(graph, listed(relations), resolution, seed, period)
    show_json(ledger.as_json(found)) if as_json else show_clusters(found)


@app.command()
def name_cluster(
    cluster: Annotated[int, typer.Argument(help="Its number.")],
    name: Annotated[str, typer.Argument(help='"" takes its name away.')],
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Give a cluster a name, which stays with it when clusters are found again."""
    from cypher.results import cluster_names

    kept = cluster_names.give(Project(project), cluster, name)
    if as_json:
        return show_json({"cluster": cluster, "name": kept})
    return show(f'Cluster {cluster} is now "{kept}".' if kept else f"Cluster {cluster} has no name now.")


@app.command()
def coordination(
    window: Annotated[
        int | None, typer.Option(help="How many seconds apart two actions may be. Default: 60, 600 and 3600.")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Find accounts that act together more often than chance explains, and leads that fall short of that."""
    from analytics.coordination import make_rings
    from cypher.results import ledger

    period = Period.of(since, until)
    with analysing(project) as graph:
        found = make_rings(graph, window, period)
    show_json(ledger.as_json(found)) if as_json else printing.show_rings(found)


@app.command()
def evidence(
    accounts: Annotated[list[str] | None, typer.Argument(help="Two accounts, by id or handle.")] = None,
    ring: Annotated[int | None, typer.Option(help="A ring, in place of two accounts.")] = None,
    limit: Annotated[int, typer.Option(min=0, help="How many of each kind to show; 0 for all.")] = 20,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Show the posts behind a ring, or all that two accounts have in common, with their time gaps."""
    if len(accounts or ()) != (2 if ring is None else 0):
        raise FlocklensError("Give two accounts, or --ring and its number.")
    from analytics.evidence import pair_evidence, ring_evidence
    from cypher.results import ledger

    with connected(project) as graph:
        found = (
            pair_evidence(graph, accounts[0], accounts[1], limit)
            if accounts
            else ring_evidence(graph, ring or 0, limit)
        )
        for sentence in ledger.warnings(graph, "ring"):
            say(sentence)
    show_json(found) if as_json else printing.show_evidence(found)


@app.command()
def audit(
    task: TaskOption = "bot",
    cluster: Annotated[int | None, typer.Option(help="Audit this cluster, not all accounts.")] = None,
    size: Annotated[int | None, typer.Option(min=1, help="How many accounts to draw. Default: 200.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: a random one, which is kept.")] = None,
    new: Annotated[bool, typer.Option("--new", help="Draw a fresh sample although there is one.")] = False,
    out: Annotated[Path | None, typer.Option(help="Where to write the sheet to fill in.")] = None,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Draw a random sample to label; once it is labelled, estimate each class's share."""
    from analytics import audit as auditing
    from cypher.labels import audits

    if out and out.exists():
        raise FlocklensError(f"{out} is there already, and may hold labels. Name a new file.")
    with connected(project) as graph:
        earlier = [each for each in audits.listed(graph.project, task) if each.details["cluster"] == cluster]
        chosen = earlier[-1] if earlier and not new else auditing.draw(graph, task, size or 200, cluster, seed)
        if (size and min(size, chosen.details["population"]) != chosen.size) or seed not in (
            None,
            chosen.details["seed"],
        ):
            raise FlocklensError(
                f"Audit {chosen.id} has drawn {chosen.size} of these accounts already. Add --new for another."
            )
        sheet = out or graph.project.path / "audits" / f"audit-{chosen.id}.csv"
        if not sheet.exists():
            auditing.write_sheet(graph, chosen, sheet)
            graph.project.note_copy("audit sheet", sheet)
    found, sample = auditing.assess(graph.project, chosen), list(audits.sample(graph.project, chosen))
    show_json(vars(found) | {"sheet": str(sheet), "sample": sample}) if as_json else printing.show_audit(found, sheet)


@app.command()
def report(
    out: Annotated[Path, typer.Argument(help="A folder, or the name of the HTML file.")],
    pseudonymise: Annotated[bool, typer.Option("--pseudonymise", help="Describe groups, and name nobody.")] = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Write a report to hand over: one HTML file, CSV tables, and a GEXF file for Gephi."""
    from analytics.report import write_report
    from cypher.results import ledger

    with connected(project) as graph:
        page, *others = write_report(graph, out, pseudonymise)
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
