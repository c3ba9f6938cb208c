"""Chooses the columns of a post's time."""

from ingest.columns import proofs
from ingest.columns.choice import Choice, Conflict
from ingest.columns.picking import passing, take
from ingest.columns.proofs import is_most, same_times
from ingest.columns.samples import Column, share
from ingest.fields import dates

_DAY = 86_400_000


def choose(choice: Choice) -> None:
    exact, named = choice.id_times(), [each for each in choice.named("created_at") if each.filled]

    def exactness(column: Column) -> tuple[bool, ...]:
        is_local = "local" in column.name.lower()
        return is_most(same_times(column, exact)), column.is_full, column.has_clock, column.tells_zone, not is_local

    found = take(choice, "created_at", exactness)
    if "created_at" in choice.given or (found and is_most(same_times(found[0], exact))):
        return
    if found := [each for each in found if each.filled]:
        _rival_times(choice, found)
        return
    others = [each for each in choice.unnamed("time") if each.is_time and not each.matches(r"\d{1,8}(\.\d+)?")]
    choice.by_value("created_at", [each for each in others if is_most(same_times(each, exact))])
    if "permalink" in choice.chosen and any(exact):  # the ids date the posts
        for each in named if choice.is_open("created_at") else ():
            gaps = [said - time for said, time in proofs.timed(each, exact)]
            if gaps and min(gaps) < -2 * _DAY and max(gaps) > 2 * _DAY:  # so it is no time of collection
                what = f"the times in {each.name}, such as {each.filled[0]}, are not those in the posts' ids"
                raise Conflict(what, ("created_at=", "to use the ids'"), (f"created_at={each.name}", "to trust it"))
        return
    others = [each for each in others if not each.matches(r"(?!1\d{12}$)[\d.]+") or "time" in each.ideas]
    if choice.is_open("created_at") and (others := passing(choice, "created_at", others)):
        choice.by_value("created_at", others := sorted(others, key=exactness, reverse=True))
        _rival_times(choice, others)
    if choice.is_open("created_at") and not any(exact) and (failed := [each for each in named if each.is_full]):
        choice.doubts["created_at"] = failed


def _rival_times(choice: Choice, found: list[Column]) -> None:
    """Columns that disagree by days can't both be the posts' time, unless one is clearly something else."""
    times = {each: list(map(dates.plausible, each.cells)) for each in found if each.is_full} if len(found) > 1 else {}

    def disagree(a: Column, b: Column) -> bool:
        return proofs.is_under_half(share(abs(x - y) < 2 * _DAY for x, y in proofs.timed(a, times[b])))

    def span(column: Column) -> int:
        return max(filter(None, times[column])) - min(filter(None, times[column]))

    def is_something_else(column: Column) -> bool:
        is_collection = span(column) < _DAY < max(map(span, times))
        return is_collection or bool(
            choice.author and choice.author.repeats and not column.varies_within(choice.author)
        )

    if found[0] in times and any(disagree(each, found[0]) for each in times):
        left = [each for each in times if not is_something_else(each)] or list(times)
        choice.chosen["created_at"] = left[0]
        if rivals := [each for each in left if disagree(each, left[0]) and "comment" not in left[0].ideas]:
            choice.doubts["created_at"] = [left[0], *rivals]


def clock(choice: Choice) -> None:
    """Days beside a column of times of day are not at midnight."""
    if (day := choice.chosen.get("created_at")) and not day.has_clock:
        choice.by_value("time", [each for each in choice.unnamed("time") if each.mostly(dates.CLOCK.fullmatch)])
