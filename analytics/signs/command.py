"""The command `analytics signs`."""

from typing import Annotated

import typer

from analytics.options import AccountsOption, WithoutFeedsOption, analysing, show_finding
from analytics.signs.record import Signs
from cypher.commands import JsonOption, ProjectOption, SinceOption, UntilOption, show, show_table
from cypher.period import Period
from cypher.wording import counted

CLUSTERS_SHOWN = 5

app = typer.Typer()


@app.command()
def signs(
    limit: Annotated[int, typer.Option(min=0, help="How many accounts to print; 0 for all. --json has all.")] = 10,
    since: SinceOption = None,
    until: UntilOption = None,
    accounts: AccountsOption = None,
    without_feeds: WithoutFeedsOption = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """List the accounts that show signs of automation, with the evidence. It needs no labels."""
    from analytics.scope import choose
    from analytics.signs.method import make_signs

    period = Period.of(since, until)
    with analysing(project) as graph:
        scope = choose(graph, accounts, without_feeds, Signs.KIND)
        show_finding(make_signs(graph, period, scope), as_json, lambda found: show_signs(found, limit))


def show_signs(found: Signs, limit: int) -> None:
    show(f"{found.headline}\n{found.limit}\n")
    show_table(
        ["Sign", "Accounts with it", "Accounts checked", "Innocent explanation"],
        [
            (each.wording.title, each.accounts, each.judged, each.wording.innocent)
            for each in found.totals
            if each.judged
        ],
    )
    for each in found.totals:
        if not each.judged:
            show(f"Not checked: {each.wording.title.lower()}. An account needs {each.wording.needs}.")
    listed = found.accounts[: limit or None]
    for account in listed:
        show(f"\n{account}, with {counted(account.posts, 'post')} in the collection")
        for sign in account.signs:
            show(f"  {sign.fact}" + (f" See post {sign.posts[0]}." if sign.posts else ""))
    if more := len(found.accounts) - len(listed):
        show(f"\nAnd {more:,} more: --limit 0 prints all.")
    if found.clusters:
        show("")
        show_table(
            ["Cluster", "Accounts", "With signs", "Which"],
            [(each.cluster, each.size, each.marked, each.which) for each in found.clusters[:CLUSTERS_SHOWN]],
        )
