"""The command `analytics similar`."""

from typing import Annotated

import typer

from analytics.options import AccountsOption, WithoutFeedsOption, analysing
from analytics.similar.record import DEFAULT_LIMIT, Similar
from cypher.commands import JsonOption, ProjectOption, show, show_json
from cypher.errors import FlocklensError
from cypher.output.progress import say

app = typer.Typer()
SHOWN = 20


@app.command()
def similar(
    account: Annotated[list[str] | None, typer.Argument(help="The examples: ids, @handles or links.")] = None,
    ring: Annotated[int | None, typer.Option(help="Take this ring's members as examples.")] = None,
    examples: Annotated[
        str | None, typer.Option(metavar="FILE_OR_QUERY", help="Take the accounts of a file or a Cypher query.")
    ] = None,
    reject: Annotated[
        list[str] | None, typer.Option(metavar="ACCOUNT", help="An account that is not of the kind you look for.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help=f"How many to list. Default: {SHOWN}, or {DEFAULT_LIMIT} with --json.")
    ] = None,
    accounts: AccountsOption = None,
    without_feeds: WithoutFeedsOption = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Rank all accounts by how much they are like one example or more. Needs no labels."""
    if not (account or examples or ring is not None):
        raise FlocklensError("Give at least one account as an example, or --ring or --examples.")
    from analytics.scope import choose, table_of
    from analytics.similar.method import Searcher, ring_members

    with analysing(project) as graph:
        given = [*(account or ()), *(table_of(graph, examples).index if examples else ())]
        given += [] if ring is None else ring_members(graph, ring)
        searcher = Searcher(graph, choose(graph, accounts, without_feeds))
        found = searcher.find(graph, given, reject or (), limit or (DEFAULT_LIMIT if as_json else SHOWN))
    show_json(found.as_json()) if as_json else _show(found)
    for warning in found.warnings:
        say(f"Warning: {warning}")


def _show(found: Similar) -> None:
    show(f"{found}\n\nEach account is listed with what it shares with the examples.")
    for rank, each in enumerate(found.accounts, 1):
        if rank == found.above_chance + 1:
            show(f"\n--- {found.CUT} ---")
        show(f"\n{rank}. {each} (score {each.score:.1f})")
        for reason in each.reasons:
            show(f"  {reason}")
