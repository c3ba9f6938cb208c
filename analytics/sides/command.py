"""The command `analytics sides`."""

from typing import Annotated

import typer

from analytics.options import AccountsOption, DeviceOption, TextOption, WithoutFeedsOption, analysing, show_finding
from analytics.sides.record import Sides
from cypher.commands import JsonOption, ProjectOption, show, show_json
from cypher.errors import FlocklensError
from cypher.output.progress import say

app = typer.Typer()


@app.command()
def sides(
    task: Annotated[str, typer.Option(help="A name for the question, such as party. The sides go to pred_TASK.")],
    seed: Annotated[
        list[str],
        typer.Option(metavar="CLASS=TERM", help="A side and one of its terms: #tag, site.org, @account or bio:word."),
    ],
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,  # as in --seed a=x b=y
    text: TextOption = None,
    device: DeviceOption = "auto",
    accounts: AccountsOption = None,
    without_feeds: WithoutFeedsOption = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Place accounts on sides, from a few terms that each side uses. Needs no labels."""
    seeds: dict[str, list[str]] = {}
    for each in (*seed, *(more or ())):
        name, equals, term = each.partition("=")
        if not equals:
            raise FlocklensError(f"--seed takes CLASS=TERM, such as 'against=#stopthedam', not {each!r}.")
        seeds.setdefault(name, []).append(term)
    from analytics.sides.seeds import read_seeds

    read_seeds(task, seeds)  # before the slow imports and the server
    from analytics.scope import choose
    from analytics.sides.method import make_sides

    with analysing(project) as graph:
        result = make_sides(graph, task, seeds, text, choose(graph, accounts, without_feeds, f"predictions:{task}"))
    if as_json:
        show_json(result.found_sides.as_json() | {"warnings": result.warnings})
    else:
        show_finding(result.found_sides, False, _show)
    for warning in result.warnings:
        say(f"Warning: {warning}")


def _show(found: Sides) -> None:
    show(found.headline)
    for side in found.sides:
        show(f"\n{side.name}: {side.accounts:,} accounts")
        lines = {
            "Seeds": ", ".join(f"{seed.term} ({seed.accounts:,} accounts)" for seed in side.seeds),
            "Examples": f"{side.seeded:,} that mainly use these terms, {side.labelled:,} labelled by people",
            "Typical": ", ".join(map(str, side.typical)),
        }
        for heading, line in lines.items():
            if line:
                show(f"  {heading:<10}{line}")
    show("")
    if found.mixed:
        show(f"Accounts that use several sides' terms, and so were not used as examples: {found.mixed:,}.")
    if found.unknown:
        show(f"Accounts with no side, since too little is known of them: {found.unknown:,}.")
    show(f"{found.limit}\nNext: `analytics audit --task {found.task}`.")
