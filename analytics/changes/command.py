"""The command `analytics changes`."""

from typing import Annotated

import typer

from analytics.changes.record import Changes
from analytics.options import AccountsOption, WithoutFeedsOption, analysing, show_finding
from analytics.text.excerpts import excerpt
from cypher.commands import JsonOption, ProjectOption, SinceOption, UntilOption, show, show_table
from cypher.output.progress import say
from cypher.period import Period
from cypher.wording import share

SHIFTS_SHOWN = 8  # of each direction
TITLE_WIDTH = 40

app = typer.Typer()


@app.command()
def changes(
    split: Annotated[
        str | None, typer.Option(help="Compare the posts before and after this date or time. Default: the middle.")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    accounts: AccountsOption = None,
    without_feeds: WithoutFeedsOption = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Show the topics by period and by group, which rose and fell, and which are new since the last report."""
    from analytics.changes.method import make_changes
    from analytics.scope import choose
    from cypher.results import ledger

    period = Period.of(since, until)
    with analysing(project) as graph:
        show_finding(make_changes(graph, period, choose(graph, accounts, without_feeds), split), as_json, _show)
        for sentence in ledger.warnings(graph, "cluster pred_"):
            say(sentence)


def _show(found: Changes) -> None:
    show(found.headline)
    if compared := found.comparison:
        show(f"{compared.basis}\n{found.limit}")
        for heading, some in (("Rose", compared.rose), ("Fell", compared.fell)):
            if some:
                show("")
                shifts = [(each.topic, each.title, each.shares, each.accounts) for each in some[:SHIFTS_SHOWN]]
                show_table(["Id", heading, "Share of the posts", "Accounts"], shifts)
    for by_period, heading in ((True, "each period, by its start (UTC)"), (False, "each group")):
        if columns := found.breakdown(by_period):
            show(f"\nOf the accounts that posted in {heading}, the share in each topic:")
            rows = [
                (excerpt(topic.title, TITLE_WIDTH), *(share(each.in_topics[at], each.accounts) for each in columns))
                for at, topic in enumerate(found.topics)
            ]
            totals = ("All accounts", *(f"{each.accounts:,}" for each in columns))
            show_table(["Topic", *(excerpt(each.title, TITLE_WIDTH // 2) for each in columns)], [*rows, totals])
