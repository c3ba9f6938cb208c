"""Describes what `ingest forget` will erase and has erased, for the terminal and the Data page."""

from collections.abc import Iterator

from cypher.commands import show
from cypher.graph import external_uri
from cypher.wording import counted
from ingest.cli.printing import say_own_writes
from ingest.undo.forget import Erased, Plan
from ingest.undo.own_writes import REBUILD

SHOWN = 50


def what_will_go(plan: Plan) -> str:
    return "\n".join(_plan_lines(plan))


def _plan_lines(plan: Plan) -> Iterator[str]:
    if not plan.finds_nothing:
        yield f"This erases {_amounts(plan)}, and keeps them out of later loads" + (":" if plan.matched else ".")
        yield from _listed(list(map(str, plan.matched)))
    if plan.not_loaded:
        yield "No loaded account matches the following. They are only kept out of later loads, so check the spelling:"
        yield from _listed(
            [
                name + (f" (did you mean {' or '.join(map(str, similar))}?)" if similar else "")
                for name, similar in plan.not_loaded.items()
            ]
        )
    elif plan.finds_nothing:
        yield "None of these posts is loaded. They are only kept out of later loads."
    if plan.shared_names:
        yield (
            "Some forwards name their source by a display name that another account has too. They stay, unless you "
            "also give these ids:"
        )
        yield from _listed(plan.shared_names)
    yield (
        f"{'Even so, it' if plan.finds_nothing else 'It also'} removes the caches, uploads that wait to be loaded, the "
        "stories, the groups' profiles and evidence, and the named accounts' rows in audit sheets"
        + (", and these:" if plan.removed else ".")
    )
    yield from (f"  {path}" for path in plan.removed)
    if plan.rebuilds:
        yield REBUILD


def _listed(items: list[str]) -> Iterator[str]:
    yield from (f"  {item}" for item in items[:SHOWN])
    if len(items) > SHOWN:
        yield f"  and {len(items) - SHOWN:,} more"


def _amounts(plan: Plan) -> str:
    accounts, posts = counted(len(plan.matched), "account"), counted(plan.posts, "post")
    return f"{accounts}, {posts} (with others' retweets of them) and {counted(plan.labels, 'label')}"


def show_forgotten(plan: Plan, erased: Erased) -> None:
    """Names no account, because the dashboard keeps a job's output inside the project."""
    show("Nothing that is loaded matched." if plan.finds_nothing else f"Erased {_amounts(plan)}.")
    if plan.not_loaded:
        show(f"Not loaded, and only kept out of later loads: {counted(len(plan.not_loaded), 'account')}.")
    show("`analytics refresh` rebuilds the relations and all other results.")
    say_own_writes(erased.own_writes)
    show("The erased data may still be in:\n  your own input files")
    for copy in erased.may_still_hold_them:
        show(f"  {copy.kind}: {copy.path}")
    if external_uri():
        show("  your Neo4j server's files and logs, until it reuses their space")
