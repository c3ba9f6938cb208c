"""Chooses a column for each field. A name proposes, the values may refuse, and other columns may prove."""

from functools import partial

from cypher.errors import Option
from ingest.columns import authors, evidence, names, ties
from ingest.columns.choice import AUTHOR, TARGETS, Choice, Conflict
from ingest.columns.samples import MOST, Column
from ingest.fields import ids
from ingest.readers.layouts import plain_name


def follows(choice: Choice) -> None:
    """By name only: one column of ids looks like another."""
    for field, usual in choice.format.columns.items():
        named = {plain_name(column.name).replace(".", ""): column for column in choice.free()}
        if choice.is_open(field) and (name := next((name for name in usual if name in named), None)):
            choice.chosen[field] = named[name]


def accounts(choice: Choice) -> None:
    choice.by_name(["user_id"], lambda column: -0.5 * column.is_rounded)
    choice.by_name(choice.format.columns)


def posts(choice: Choice) -> None:
    """Each step may lean on those before it."""
    _permalink(choice)
    _text(choice)
    _id(choice)
    authors.choose(choice)
    _time(choice)
    _id_by_time(choice)
    choice.by_name(TARGETS, partial(ties.as_target, choice))
    ties.targets_by_text(choice)
    settled = {"permalink", "text", "id", "user_id", "screen_name", "created_at", *TARGETS}
    choice.by_name(choice.format.columns.keys() - settled, partial(_as_detail, choice))
    choice.by_value("kind", [column for column in choice.free() if ties.holds_kinds(column)])
    ties.targets_by_kind(choice)
    ties.lists(choice)
    if "text" not in choice.chosen:
        ties.shared_things(choice)


def _permalink(choice: Choice) -> None:
    def score(column: Column) -> tuple[bool, bool, bool]:
        return (
            any(link and link.user_id for link in column.links),
            choice.is_named(column, "permalink"),
            column.is_full,
        )

    found = [
        column
        for column in choice.free()
        if not names.is_about_something_else(column.name)
        and not names.ideas(column.name) & {"urls", "expanded", "text", "share", "user"}
        and "object" not in names.words(column.name)
        and (column.is_full or choice.is_named(column, "permalink"))
        and evidence.could_be("permalink", column)
        and column.filled
        and not authors.is_shared(choice, column)
    ]
    if found and choice.is_open("permalink"):
        choice.chosen["permalink"] = max(found, key=score)


def _text(choice: Choice) -> None:
    def length(column: Column) -> float:
        return sum(map(len, column.distinct)) / (len(column.cells) or 1)

    longest = max((length(column) for column in choice.columns if choice.is_named(column, "text")), default=0) or 1

    def proof(column: Column) -> float | None:
        if names.ideas(column.name) == {"description"}:  # as a rule the author's
            return None
        return length(column) / longest

    choice.by_name(["text"], proof)
    named, links = choice.chosen.get("text"), choice.chosen.get("permalink")
    if "text" in choice.given or (named and named.filled and not (links and evidence.is_heading(named, links))):
        return
    repeated = [
        column for column in authors.named_as_authors(choice) if len(column.distinct) < MOST * len(column.filled)
    ]
    found = [
        column
        for column in choice.unnamed("text", "description")
        if column.is_prose
        and len(column.distinct) > min(len(column.filled) / 20, len(column.filled) - 1, 1)
        and not any(evidence.varies_within(column, by) is False for by in repeated)
    ]
    if found:
        choice.chosen.pop("text", None)
        choice.by_value("text", sorted(found, key=length, reverse=True))


def _is_counted_by_author(choice: Choice, column: Column) -> bool:
    """Whether each author numbers its own posts, as a channel does: numbers repeat, but not within an author."""
    text = choice.chosen.get("text")
    if not (text and column.matches(r"\d{1,7}") and authors.is_shared(choice, column)):
        return False
    pairs = (set(zip(column.cells, each.cells, strict=True)) for each in authors.named_as_authors(choice))
    return bool(evidence.varies_within(text, column)) and any(len(each) >= MOST * len(column.cells) for each in pairs)


def _id(choice: Choice) -> None:
    links, text = choice.chosen.get("permalink"), choice.chosen.get("text")

    def proof(column: Column) -> float | None:
        if links and (share := evidence.same_ids(column, links)) is not None and share < 0.5:
            return None
        repeats = len(column.distinct) < MOST * len(column.filled)
        may_differ = column.is_rounded or _is_counted_by_author(choice, column)
        if text and repeats and not may_differ and evidence.varies_within(text, column):
            choice.refused[column] = "different posts have the same value in it, so it is not their id"
            return None
        return 0.5 * column.mostly(lambda cell: len(cell) > 14) - column.is_rounded

    choice.by_name(["id"], proof)
    if (
        (id := choice.chosen.get("id"))
        and "id" not in choice.given
        and not id.is_rounded
        and authors.is_shared(choice, id)
        and not _is_counted_by_author(choice, id)
    ):
        if text:
            raise Conflict(
                f"rows with the same {id.name} have different authors; give ",
                Option("map", f"retweet_id={id.name}"),
                " if it is the retweeted post, or ",
                Option("map", "id="),
                " to leave it out",
            )
        choice.by_value("retweet_id", [choice.chosen.pop("id")])
    if not links or not choice.is_open("id"):
        return
    choice.by_value("id", [each for each in choice.unnamed("id") if (evidence.same_ids(each, links) or 0) >= MOST])
    rivals = [each for each in choice.free() if choice.is_named(each, "id") and each.mostly(ids.time_of)]
    if choice.is_open("id") and rivals and any(choice.id_times()) and "permalink" not in choice.given:
        if names.ideas(links.name) == {"url"} and "permalink" not in names.words(links.name):
            del choice.chosen["permalink"]  # links to other posts
            choice.chosen["id"] = rivals[0]
        elif "post" in names.ideas(rivals[0].name):
            raise Conflict(
                f"{rivals[0].name} and {links.name} name different posts, as in {rivals[0].filled[0]} and "
                f"{links.filled[0]:.100}; give ",
                Option("map", "id="),
                " or ",
                Option("map", "permalink="),
                " to leave one of them out",
            )


def _time(choice: Choice) -> None:
    exact = choice.id_times()
    is_x = "permalink" in choice.chosen and any(exact)
    doubts: list[Column] = []

    def proof(column: Column) -> float | None:
        share = evidence.same_times(column, exact)
        if is_x and share is not None and share < 0.5:
            gaps = [said - time for said, time in evidence.timed(column, exact, None)]
            if gaps and sum(abs(gap) > 60_000 for gap in gaps) > len(gaps) / 2:
                choice.refused[column] = "its times are not those in the posts' ids"
                doubts.extend([column] if min(gaps) < -2 * 86_400_000 and max(gaps) > 2 * 86_400_000 else [])
                return None
        tells_zone = column.matches(r"[\d.]{9,}|.*(?:Z|UTC|[+-]\d\d:?\d\d(?: \d{4})?)") or "utc" in column.name.lower()
        has_clock = column.matches(r".*\d:\d\d.*|[\d.]{7,}") and not column.matches(r".*00:00:00\S*", 1)
        return 2 * (share or 0) + 0.3 * tells_zone + 0.6 * has_clock - 0.3 * ("local" in column.name.lower())

    choice.by_name(["created_at"], proof)
    if choice.is_open("created_at"):
        times = [each for each in choice.unnamed("time") if each.is_time and not each.matches(r"\d{1,8}(\.\d+)?")]
        proven = [each for each in times if (evidence.same_times(each, exact) or 0) >= MOST]
        spelled = [each for each in times if not each.matches(r"[\d.]+") or "time" in names.ideas(each.name)]
        if len(spelled) > 1 and not proven and not any(exact):
            choice.guesses["created_at"] = spelled[0]
        else:
            choice.by_value("created_at", proven or ([] if is_x else spelled))
    if doubts and choice.is_open("created_at"):
        raise Conflict(
            f"the times in {doubts[0].name}, such as {doubts[0].filled[0]}, are not those in the posts' ids; give ",
            Option("map", "created_at="),
            " to use the times in the ids, or ",
            Option("map", f"created_at={doubts[0].name}"),
            " to trust the column",
        )


def _id_by_time(choice: Choice) -> None:
    """An unnamed column is the id if its numbers hold the posts' times, or else are long, unique and close together."""
    if "permalink" in choice.chosen or "text" not in choice.chosen:
        return
    time = choice.chosen.get("created_at")
    numbers = [
        each
        for each in choice.unnamed("id", "user")
        if all(id.isdecimal() and 8 < len(id) < 21 for id in each.ids if id)
    ]
    proven = [
        each for each in numbers if time and (evidence.same_times(time, evidence.id_times(each, None)) or 0) >= MOST
    ]
    if proven and "id" not in choice.given and (id := choice.chosen.get("id")) and id.matches(r"\d{1,7}"):
        del choice.chosen["id"]  # only the rows' numbers
    likely = [
        each
        for each in numbers
        if "user" not in names.ideas(each.name)
        and len(each.distinct) > 0.95 * len(each.filled)
        and len({len(id) for id in each.ids if id}) == 1
    ]
    choice.by_value("id", proven or (likely if len(likely) == 1 else []))


def _as_detail(choice: Choice, column: Column) -> float | None:
    proposed, links = choice.named[column], choice.chosen.get("permalink")
    if links and "urls" in proposed and column.filled:
        own = [a.id == b.id for a, b in zip(column.links, links.links, strict=True) if a and b]
        if sum(own) >= MOST * len(column.filled):
            return None  # the post's own address again
    is_targets = not proposed.keys().isdisjoint(TARGETS) and "id" in names.ideas(column.name)
    if is_targets and not ties.are_accounts(choice, column):
        return None  # a second column of the target's id is not its author's
    author = next((choice.chosen[field] for field in AUTHOR if field in choice.chosen), None)
    if author and names.ideas(column.name) == {"description"} and evidence.varies_within(column, author):
        return None  # of a linked page, say
    return -0.4 * column.is_rounded
