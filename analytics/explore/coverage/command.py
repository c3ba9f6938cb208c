"""The command `analytics coverage`."""

import typer

from analytics.explore.coverage.record import Coverage
from analytics.options import AccountsOption, WithoutFeedsOption, analysing, show_finding
from cypher.commands import JsonOption, ProjectOption, SinceOption, UntilOption, show, show_table
from cypher.period import Period
from cypher.wording import share

SLICES_SHOWN = 12

app = typer.Typer()


@app.command()
def coverage(
    since: SinceOption = None,
    until: UntilOption = None,
    accounts: AccountsOption = None,
    without_feeds: WithoutFeedsOption = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Show the time that the posts really cover, and which questions they can answer."""
    from analytics.explore.coverage.method import make_coverage
    from analytics.scope import choose

    period = Period.of(since, until)
    with analysing(project) as graph:
        graph.project.require_finished_loads()
        show_finding(make_coverage(graph, period, choose(graph, accounts, without_feeds)), as_json, _show)


def _show(found: Coverage) -> None:
    show(found.headline)
    if not found.posts:
        return
    show(f"{found.limit}\n")
    for answer in found.answers:
        show(f"{answer.question} {answer.verdict.capitalize()}.\n  {answer.why}")
    if len(found.slices) > 1:
        show("")
        rows = ((each.when, each.length, each.posts) for each in found.slices[:SLICES_SHOWN])
        show_table(["Slice (UTC)", "Length", "Posts"], rows)
    if len(found.slices) > SLICES_SHOWN:
        show(f"And {len(found.slices) - SLICES_SHOWN:,} more, which --json lists.")
    if found.left_out:
        show(found.left_out)
    show("")
    show_table(
        ["Posts per account", "Accounts", "Of the accounts", "Of the posts"],
        (
            (band.name, band.accounts, share(band.accounts, found.accounts), share(band.posts, found.posts))
            for band in found.posts_per_account
        ),
    )
