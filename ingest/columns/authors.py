"""Chooses the columns that name a post's author."""

from dataclasses import replace
from functools import partial

from cypher.errors import Option
from ingest.columns import evidence, names
from ingest.columns.choice import AUTHOR, Choice, Conflict
from ingest.columns.samples import MOST, Column


def _is_sharer(choice: Choice, column: Column) -> bool:
    """Such as `retweeter`, in a table without text."""
    return "text" not in choice.chosen and "by" in names.ideas(column.name) and column.is_full


def named_as_authors(choice: Choice) -> list[Column]:
    named = (
        column for column in choice.columns if set(AUTHOR) & choice.named[column].keys() or _is_sharer(choice, column)
    )
    return [column for column in named if column.filled and not choice.is_named(column, "id")]


def is_shared(choice: Choice, links: Column) -> bool:
    """A post has one author, so an address that several give is something that they shared."""
    varies = [evidence.varies_within(column, links) for column in named_as_authors(choice)]
    return bool(varies) and all(varies) and len(links.distinct) < MOST * len(links.filled)


def _follows_the_author(choice: Choice, column: Column) -> bool:
    """Whether a bare `id` that is not the post's is its author's, and no row's number."""
    links, repeats = choice.chosen.get("permalink"), len(column.distinct) < MOST * len(column.filled)
    if not links:
        return repeats and column in choice.refused
    authors = replace(links, cells=[(link.handle or link.user_id or "") if link else "" for link in links.links])
    if (evidence.same_ids(column, links) or 0) >= 0.5 or evidence.varies_within(column, authors):
        return False
    if evidence.varies_within(authors, column):
        return False
    return repeats or (column.matches(r"\D*\d{4,}\D*", 0.95) and column.name.lower() != "id")


def _holds_the_times(choice: Choice, column: Column) -> bool:
    exact = evidence.id_times(column, None)
    times = (each for each in choice.columns if any(exact) and choice.is_named(each, "created_at"))
    return any((evidence.same_times(each, exact) or 0) >= MOST for each in times if each.matches(r".*:.*|[\d.]+"))


def choose(choice: Choice) -> None:
    links, text = choice.chosen.get("permalink"), choice.chosen.get("text")

    def as_user_id(column: Column) -> float | None:
        said = names.ideas(column.name)
        if said == {"id"}:
            return -0.5 if _follows_the_author(choice, column) else None
        if text and _holds_the_times(choice, column):
            choice.refused[column] = "its numbers hold the posts' times, so they are the posts' ids"
            return None
        if "id" not in said and column.is_handle and not column.matches(r"[\da-f-]{21,}"):
            return None
        if "id" not in said and not column.matches(r"\S*\d\S*|did:\S+", 0.95):
            return None
        return -0.5 * column.is_rounded

    choice.by_name(["user_id"], as_user_id)
    user_id = choice.chosen.get("user_id")

    def as_handle(column: Column) -> float | None:
        is_plain = "handle" in names.ideas(column.name) and "username" not in names.words(column.name)
        if links and (share := evidence.same_handles(column, links)) is not None:
            if share < 0.2 and is_plain and "permalink" not in choice.given and evidence.look_like_handles(column):
                doubts.append(column)
            as_written = {link.handle for link in links.links if link} & {cell.lstrip("@") for cell in column.distinct}
            return 2 + len(as_written) / len(column.distinct) if share >= (0.5 if is_plain else MOST) else None
        if not is_plain and any(evidence.varies_within(each, column) for each in _identities(choice)):
            choice.refused[column] = "several accounts have the same value in it, so it is no handle"
            return None
        return 0

    doubts: list[Column] = []
    choice.by_name(["screen_name"], as_handle)
    if links:
        proven = [each for each in choice.free() if (evidence.same_handles(each, links) or 0) >= MOST]
        if doubts and not proven and choice.is_open("screen_name"):
            raise Conflict(
                f"{doubts[0].name} and {links.name} name different authors, as in {doubts[0].filled[0]} and "
                f"{links.filled[0]:.100}; give ",
                Option("map", "screen_name="),
                " or ",
                Option("map", "permalink="),
                " to leave one of them out",
            )
        choice.by_value("screen_name", [each for each in proven if not names.is_about_something_else(each.name)])
    elif user_id and text and choice.is_open("screen_name") and evidence.look_like_handles(user_id):
        choice.chosen["screen_name"] = user_id  # so that mentions find them
    elif choice.is_open("screen_name") and not choice.has_author:
        _unnamed_author(choice)
    if not user_id:
        choice.by_value("user_id", [each for each in choice.unnamed("id", "user") if each.matches("did:.*")])


def _unnamed_author(choice: Choice) -> None:
    """A category's words have the shape of handles too, and would merge strangers."""
    text, is_missing = choice.chosen.get("text"), not choice.chosen.keys() & set(AUTHOR)
    if is_missing:
        for each in filter(partial(_is_sharer, choice), choice.free()):
            choice.by_value("screen_name" if each.is_handle else "user_id", [each])
    shaped = [
        each
        for each in choice.unnamed("user", "name", "handle")
        if each.is_handle
        and not each.is_flag
        and not any(evidence.varies_within(key, each) for key in _identities(choice))
    ]
    sure = [each for each in shaped if each.matches("@.*") or evidence.are_mentioned(each, text)]
    likely = [each for each in shaped if text and is_missing and evidence.look_like_handles(each)]
    if len(found := sure or likely) == 1:
        choice.by_value("screen_name", found)
    elif unsure := found or [each for each in shaped if len(each.distinct) > min(len(each.filled) / 4, 10)]:
        choice.guesses |= {"screen_name": unsure[0]} if is_missing else {}
    elif is_missing:
        numbers = (each for each in choice.unnamed("id") if each.matches(r"\d{5,}") and not each.is_time)
        if repeated := [each for each in numbers if 1 < len(each.distinct) < MOST * len(each.filled)]:
            choice.guesses["user_id"] = repeated[0]


def _identities(choice: Choice) -> list[Column]:
    """The columns that tell accounts apart, whatever they are called."""
    born = [each for each in choice.free() if choice.is_named(each, "account_created_at") and each.is_time]
    return [choice.chosen["user_id"]] if "user_id" in choice.chosen else born
