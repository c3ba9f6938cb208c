"""The command `analytics drivers`."""

from itertools import groupby, islice
from typing import Annotated

import typer

from analytics.drivers.record import Driver, Drivers, in_short
from analytics.options import AccountsOption, WithoutFeedsOption, analysing, show_finding
from analytics.text.excerpts import excerpt
from cypher.commands import JsonOption, ProjectOption, SinceOption, UntilOption, show, show_table
from cypher.output.progress import say
from cypher.period import Period

GROUPS_SHOWN = 10  # of each kind
POST_WIDTH = 60

app = typer.Typer()


@app.command()
def drivers(
    topic: Annotated[str | None, typer.Option(help="Only the posts of the topic with this id.")] = None,
    cluster: Annotated[int | None, typer.Option(help="Only the members of this cluster.")] = None,
    side: Annotated[str | None, typer.Option(help="Only the accounts of this class.")] = None,
    task: Annotated[str | None, typer.Option(help="The side's task, if several have that class.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=0, help="Accounts in each list; 0 for all. Default: 20, and 5 for a group.")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    accounts: AccountsOption = None,
    without_feeds: WithoutFeedsOption = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Rank accounts by how many others retweeted, quoted or replied to what they wrote."""
    from analytics.drivers.method import make_drivers
    from analytics.scope import choose
    from cypher.results import ledger

    period = Period.of(since, until)
    with analysing(project) as graph:
        found = make_drivers(graph, period, choose(graph, accounts, without_feeds), limit)
        show_finding(found.narrowed(task, topic=topic, cluster=cluster, side=side), as_json, _show)
        for sentence in ledger.warnings(graph, "cluster pred_ :Topic"):
            say(sentence)


def _show(found: Drivers) -> None:
    show(found.headline)
    if found.period:
        show(f"Only posts from {found.period} count.")
    if found.drivers:
        show(f"{found.limit}\n")
        rows = list(map(_row, found.drivers))
        filled = [name for name in rows[0] if any(row[name] for row in rows)]
        show_table(filled, [[row[name] for name in filled] for row in rows])
    if found.on_platform:
        show("\nBy the platform's own counts, which this collection can't check:")
        show_table(
            ["Account", "Its posts here had"], [(str(each), each.platform_summary) for each in found.on_platform]
        )
    for each in {each.id: each for each in (*found.drivers, *found.on_platform) if each.span}.values():
        show(f"{each} {each.span}.")
    for kind, groups in groupby((each for each in found.groups if each.drivers), key=lambda each: each.kind):
        show(f"\nBy {kind}. --{kind} shows one in full.")
        for group in islice(groups, GROUPS_SHOWN):
            show(f"  {group.title}: {in_short(group.drivers)}")


def _row(driver: Driver) -> dict[str, object]:
    return {
        "Account": str(driver),
        "Reach": driver.reach,
        "Retweeted": driver.retweeted,
        "Quoted": driver.quoted,
        "Replied": driver.replied,
        "In the group": driver.inside,
        "Posts": driver.posts,
        "Cluster": str(driver.cluster or ""),
        "Its post with most reach": driver.top_post and excerpt(driver.top_post.text or "(not collected)", POST_WIDTH),
    }
