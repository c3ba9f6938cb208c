"""The `analytics` commands for building your own data set and studying it."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from analytics import studies
from analytics.cli import printing
from analytics.options import (
    AccountsOption,
    DeviceOption,
    ListCommand,
    ModelsOption,
    SeedOption,
    SeedsOption,
    TaskOption,
    analysing,
    listed,
)
from cypher.commands import JsonOption, ProjectOption, YesOption, confirmed, connected, show, show_json, show_table
from cypher.errors import FlocklensError
from cypher.project import Project

app = typer.Typer()


def _pairs(given: list[str] | None) -> dict[str, str]:
    """An option's values of the form KEY=VALUE. The value may be left out."""
    return {key.strip(): value.strip() for key, _, value in (each.partition("=") for each in given or ())}


@app.command()
def select(
    out: Annotated[Path, typer.Argument(help="The list to write, as CSV.")],
    keyword: Annotated[
        list[str] | None,
        typer.Option(help="Keep the accounts with a post that matches this search, and their follows."),
    ] = None,
    keep_unfollowed: Annotated[bool, typer.Option("--keep-unfollowed", help="Keep accounts without follows.")] = False,
    start: Annotated[
        list[str] | None, typer.Option("--from", help="ACCOUNT or ACCOUNT=DOMAIN: a seed to sample from.")
    ] = None,
    hashtag: Annotated[
        list[str] | None, typer.Option(help="TAG or TAG=DOMAIN: its most active users are seeds.")
    ] = None,
    ordinary: Annotated[int, typer.Option(min=0, help="Seeds to add from each seed's commenters, or hashtag.")] = 0,
    depth: Annotated[int, typer.Option(min=0, help="How many follows from a seed.")] = 3,
    neighbours: Annotated[int, typer.Option(min=1, help="Followers, and friends, to take of each account.")] = 10,
    strategy: Annotated[str, typer.Option(help="How to take them: random, distribution or value.")] = "random",
    seed: SeedOption = 0,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Choose accounts by MGTAB's cleaning and TwiBot-20's sampling, and write them as a list."""
    from analytics.labelling import selection

    sampling = selection.Sampling(_pairs(start), _pairs(hashtag), ordinary, depth, neighbours, strategy, seed)
    with analysing(project) as graph:
        found = selection.select(graph, out, sampling, not keep_unfollowed, keyword or ())
    if as_json:
        return show_json(found)
    show_table(["Rule", "Dropped"], found.dropped.items())
    return show(f"Wrote {found.kept:,} of {found.accounts:,} accounts to {out}")


@app.command("task")
def edit_task(
    task: TaskOption,
    question: Annotated[str | None, typer.Option(help="What annotators are asked.")] = None,
    added: Annotated[list[str] | None, typer.Option("--class", help="A class of a new task, or a further one.")] = None,
    rename: Annotated[list[str] | None, typer.Option(help="OLD=NEW: give a class another name.")] = None,
    merge: Annotated[list[str] | None, typer.Option(help="CLASS=OTHER: make a class part of another.")] = None,
    separate: Annotated[str | None, typer.Option(help="Undo the merge of this class.")] = None,
    delete: Annotated[
        bool, typer.Option("--delete", help="Delete it, with its labels, audits and predictions.")
    ] = False,
    yes: YesOption = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Show a task and whether more labels still help. Make it, rename or merge its classes, or delete it."""
    from analytics.labelling import curve, task_editing
    from cypher.labels import editing, renames, tasks

    opened = Project(project)
    if delete:
        if rename or merge or separate or question or added:
            raise FlocklensError("--delete can't be combined with other changes.")
        tasks.require(opened, task)
        if not confirmed(f"Delete the task {task}, with its labels, audits and predictions?", yes):
            raise FlocklensError("Nothing was changed. In a script, give --yes.")
        with connected(project) as graph:
            editing.delete(graph, task)
        return show_json({"deleted": task}) if as_json else show(f"Deleted the task {task}.")
    found = task_editing.edit(opened, task, question, added or (), _pairs(rename), _pairs(merge), separate)
    earlier, learning = renames.read(opened, task), curve.read(opened, task)
    if as_json:
        return show_json(vars(found) | {"earlier_names": earlier, "curve": learning})
    return printing.show_task(found, earlier, learning)


@app.command()
def agreement(
    task: TaskOption,
    agree: Annotated[int | None, typer.Option(min=1, help="From now on, a label needs this many votes.")] = None,
    votes: Annotated[int | None, typer.Option(min=1, help="From now on, the queue asks this many annotators.")] = None,
    threshold: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="Exclude annotators with at most this accuracy on test questions."),
    ] = None,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Show how far a task's annotators agree, and set how their votes become labels."""
    from analytics.labelling import agreement as agreeing
    from cypher.labels import tasks

    opened = Project(project)
    tasks.require(opened, task)
    if agree or votes or threshold is not None:
        with connected(project) as graph:
            agreeing.set_rule(graph, task, agree, votes, threshold)
    found = agreeing.report(opened, task)
    show_json(found) if as_json else printing.show_agreement(found)


@app.command(cls=ListCommand)
def study(
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(studies.STUDIES)}.")],
    task: TaskOption,
    export: Annotated[Path | None, typer.Option(help="Study this export, without Neo4j. Needs --out.")] = None,
    out: Annotated[Path | None, typer.Option(help="Default: the project's studies/NAME-TASK.")] = None,
    model: ModelsOption = None,
    seeds: SeedsOption = 5,
    text: Annotated[list[str] | None, typer.Option(help="For encoders: each one to compare.")] = None,
    by: Annotated[
        Literal["domain", "cluster"], typer.Option(help="For domains: what divides the accounts.")
    ] = "domain",
    to: Annotated[Path | None, typer.Option(help="For transfer: the export to test on.")] = None,
    accounts: AccountsOption = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Run one of the papers' studies, and write its table and plot. It resumes where it stopped."""
    if export and (not out or by == "cluster" or accounts):
        raise FlocklensError("--export needs --out, and can't take --by cluster or --accounts.")
    from analytics.dataset import read_export
    from analytics.studies import running
    from analytics.studies.inquiry import Inquiry

    studies.check_name(name)
    options: dict[str, Any] = {"models": listed(model) or (), "seeds": seeds, "device": device, "encoders": text or ()}
    options["other"] = read_export(to) if to else None
    if export and out:
        data = read_export(export)
        found = running.run(name, Inquiry(data, data.task(task), out, **options))
    else:
        from analytics.studies.on_graph import study_on_graph

        with analysing(project) as graph:
            found, out = study_on_graph(graph, name, task, out, by == "cluster", accounts, **options)
    if as_json:
        return show_json(vars(found) | {"folder": str(out)})
    printing.show_study(found)
    return show(f"\nThe table and the plot are in {out}")
