"""The command `analytics sides`."""

from typing import Annotated

import typer

from analytics.options import AccountsOption, DeviceOption, TextOption, WithoutFeedsOption, analysing, show_finding
from analytics.sides.record import Matches, Sides
from cypher.commands import JsonOption, ProjectOption, show, show_json
from cypher.errors import FlocklensError
from cypher.output.progress import say
from cypher.schema import UNDECIDED

app = typer.Typer()


@app.command()
def sides(
    task: Annotated[str, typer.Option(help="A name for the question, such as party. The sides go to pred_TASK.")],
    seed: Annotated[
        list[str],
        typer.Option(metavar="CLASS=TERM", help="A side and one of its terms: #tag, site.org, @account or bio:word."),
    ],
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,  # as in --seed a=x b=y
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="TERM", help="Accounts that match this term get no side.")
    ] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Only show what each term matches.")] = False,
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
    from analytics.sides.seeds import read_excluded, read_seeds

    read_excluded(exclude or (), read_seeds(task, seeds))  # before the slow imports and the server
    from analytics.scope import choose
    from analytics.sides.matching import Seeding, seed_matches
    from analytics.sides.method import make_sides

    with analysing(project) as graph:
        seeding = Seeding.of(graph, task, seeds, exclude or ())
        scope = choose(graph, accounts, without_feeds, f"predictions:{task}")
        if preview or not as_json:
            matches = seed_matches(graph, seeding, scope)
            show_json(matches) if as_json else _show_matches(matches)
        if preview:
            return
        result = make_sides(graph, task, seeding, text, scope)
    if as_json:
        show_json(result.found_sides.as_json() | {"warnings": result.warnings})
    else:
        show_finding(result.found_sides, False, _show)
    for warning in result.warnings:
        say(f"Warning: {warning}")


def _show_matches(found: Matches) -> None:
    for each in found.terms:
        show(each.title)
        for note, matches in (("", each.sample), (" (negated, so not counted)", each.opposed)):
            for match in matches:
                show(f"  {match.account}{note}: {match.text}")
    show(f"{found.ADVICE}\n")


def _show(found: Sides) -> None:
    show(found.headline)
    for side in found.sides:
        show(f"\n{side.name}: {side.accounts:,} accounts")
        lines = {
            "Seeds": ", ".join(map(str, side.seeds)),
            "Examples": f"{side.seeded:,} that mainly use these terms, {side.labelled:,} labelled by people",
            "Typical": ", ".join(map(str, side.typical)),
        }
        for heading, line in lines.items():
            if line:
                show(f"  {heading:<10}{line}")
    show(f"\n{UNDECIDED}: {found.sizes[UNDECIDED]:,} accounts")
    if found.excluded:
        show(f"  {'Excluded':<10}{', '.join(map(str, found.excluded))}")
    show("")
    if found.mixed:
        show(f"Accounts that use several sides' terms, and so were not used as examples: {found.mixed:,}.")
    show(f"{found.limit}\nNext: `analytics audit --task {found.task}`.")
