"""The command `analytics sides`."""

from typing import Annotated

import typer

from analytics.options import AccountsOption, WithoutFeedsOption, show_finding, DeviceOption, TextOption, analysing
from analytics.sides import find_sides
from analytics.sides.record import Sides
from cypher.commands import JsonOption, ProjectOption, show, show_json
from cypher.errors import FlocklensError
from cypher.output.progress import say
from cypher.serialise import from_json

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
    with analysing(project) as graph:
        found = find_sides(graph, task, seeds, text)
    if as_json:
        show_json(found)
    else:
        _show(from_json(Sides, found))
    for warning in found["warnings"]:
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
