"""The commands `analytics coordination` and `analytics evidence`."""

from collections.abc import Sequence
from itertools import groupby, islice
from typing import TYPE_CHECKING, Annotated

import typer

from analytics.coordination.record import Rings, against_chance, wording
from analytics.groups.record import Account
from analytics.options import AccountsOption, WithoutFeedsOption, analysing, show_finding
from analytics.text.excerpts import excerpt
from cypher.commands import JsonOption, ProjectOption, SinceOption, UntilOption, connected, show, show_json, show_table
from cypher.errors import FlocklensError
from cypher.output.progress import say
from cypher.period import Period

if TYPE_CHECKING:
    from analytics.evidence import Evidence, JointAction

GROUPS_SHOWN = 10
LEADS_SHOWN = 3  # of each type
POSTS_SHOWN = 30  # of a joint action

app = typer.Typer()


@app.command()
def coordination(
    window: Annotated[
        int | None, typer.Option(help="How many seconds apart two actions may be. Default: 60, 600 and 3600.")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    accounts: AccountsOption = None,
    without_feeds: WithoutFeedsOption = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Find accounts that act together more often than chance explains, and leads that nearly do."""
    from analytics.coordination.method import make_rings
    from analytics.scope import choose

    period = Period.of(since, until)
    with analysing(project) as graph:
        scope = choose(graph, accounts, without_feeds, Rings.KIND)
        show_finding(make_rings(graph, window, period, scope), as_json, show_rings)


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
    show_json(found) if as_json else show_evidence(found)


def show_rings(found: Rings) -> None:
    show(found.conclusion())
    if found.settings.period:
        show(f"Only tweets from {found.settings.period} count.")
    show(found.posts_used)
    if found.rings:
        show("")
        rows = [
            (r.ring, r.size, ", ".join(r.kinds), r.actions, against_chance(r.observed, r.expected), _names(r.central))
            for r in found.rings[:GROUPS_SHOWN]
        ]
        show_table(["Ring", "Accounts", "Kinds", "Joint actions", "Compared with chance", "Most involved"], rows)
        for ring in found.rings[:GROUPS_SHOWN]:
            if ring.roles_in_short:
                show(f"\nRing {ring.ring}:\n  " + "\n  ".join(ring.roles))
        show("\n`analytics evidence --ring N` shows the posts; --json has every ring and member.")
    if found.leads:
        show("\nLeads. These are NOT findings; `analytics evidence A B` shows what two accounts have in common.")
    for _, some in groupby(found.leads, key=lambda lead: lead.type):
        for lead in islice(some, LEADS_SHOWN):
            show(f"\n  {_names(lead.accounts)}{' and others' if lead.size > 3 else ''}: {lead.what}")
            if lead.hub:
                show(f"  {lead.hub.sentence}")
            show(f"  {lead.why}" + (f"\n  About: {lead.subject}" if lead.subject else ""))


def _names(accounts: Sequence[Account]) -> str:
    return ", ".join(map(str, accounts[:3]))


def _show_actions(actions: Sequence["JointAction"]) -> None:
    for action in actions:
        show(f"\n{action.when} UTC  {wording(action.kind).action}  {action.subject}".rstrip())
        for post, gap in zip(action.posts[:POSTS_SHOWN], action.gaps, strict=False):
            show(f"  {gap:<12}  {_post(post.author, post.tweet, post.text)}")
        if action.size > POSTS_SHOWN:
            show(f"  and {action.size - POSTS_SHOWN:,} more, which --json lists")


def show_evidence(found: "Evidence") -> None:
    from analytics.evidence import apart

    for sentence, actions in zip(found.summary(), (found.actions, found.in_common or ()), strict=False):
        show(f"\n{sentence}")
        _show_actions(actions)
    for relation, ties in groupby(found.ties or (), key=lambda tie: (tie["relation"], tie["total"])):
        show("\n{}: {:,}".format(*relation))
        for tie in ties:
            gap = f"  [and {tie['other_tweet']}, {apart(tie)}]" if apart(tie) else ""
            post = _post(Account(tie["account"], tie["screen_name"]), tie["tweet"], tie["text"])
            weight = f", weight {tie['weight']:g}" if "weight" in tie else ""
            parts = tie["item"], (tie["tweet"] or tie["account"]) and f"{post}{gap}{weight}"
            show("  " + "  ".join(filter(None, parts)))


def _post(author: Account, tweet: str | None, text: str | None) -> str:
    return f"{author} ({tweet}): {excerpt(text or '')}" if tweet else f"by {author}"
