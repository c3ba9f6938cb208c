"""Chooses the columns that name a post's author."""

import re

from ingest.columns import proofs
from ingest.columns.choice import AUTHOR, Choice
from ingest.columns.picking import contradiction, loosely_named, only, passing, take
from ingest.columns.proofs import is_most, same_handles
from ingest.columns.samples import Column
from ingest.fields import sites


def choose(choice: Choice) -> None:
    links, text = choice.chosen.get("permalink"), choice.chosen.get("text")
    named = [each for each in choice.named(*AUTHOR) if each.filled and each.ideas - {"id", "name"}]
    named = [each for each in named if not (each.is_time or each.matches(r"(?i)true|false|yes|no|-"))]
    places = [each for each in named if "place" in each.ideas and "user" not in each.ideas]
    if people := [each for each in named if each not in places] + [c for f, c in choice.chosen.items() if f in AUTHOR]:
        # A channel is the author only if it goes with the one who wrote, row by row.
        for each in places:
            if not people[0].is_full or any(a.varies_within(b) for a, b in ((each, people[0]), (people[0], each))):
                choice.proposed[each] = ["channel"]
                choice.reasons[each] = "it says where each post was made, and not by whom"
    found = {
        "user_id": take(choice, "user_id", lambda each: (each not in places, each.ideas != {"id"}, len(each.distinct))),
        "screen_name": take(choice, "screen_name", lambda each: (each not in places, _marks_of_handles(each, links))),
    }
    user_id = choice.chosen.get("user_id")
    if links and any(link.handle or link.user_id for link in links.links if link):
        _author_in_links(choice, links)
    elif choice.is_open("screen_name") and user_id and text and user_id.is_surely_handle:
        choice.chosen["screen_name"] = user_id  # so that mentions find them
    elif choice.is_open("screen_name") and not choice.origin.author:
        _unnamed_author(choice, is_missing=not user_id and not passing(choice, "name", choice.named("name")))
    if not user_id:
        choice.by_value("user_id", [each for each in choice.unnamed("id", "user") if each.matches("did:.*")])
    take(choice, "name")
    author = choice.author
    handles = choice.chosen.get("screen_name")
    if not author or choice.given.keys() & set(AUTHOR) or (handles and is_most(same_handles(handles, links))):
        return
    # Another column that is named as the author's, and tells apart what the chosen one joins, may be the true one.
    named = [each for each in named if not proofs.is_of_the_thread(choice, each)]
    rivals = [each for each in named if each not in places and each.is_full and proofs.strays(each, author)]
    rivals = [each for each in rivals if each in found["user_id"] + found["screen_name"] or each.is_surely_handle]
    if rivals and author is not choice.chosen.get("name") and "comment" not in author.ideas:
        choice.doubts["user_id" if author is user_id else "screen_name"] = [author, *rivals]


def _marks_of_handles(column: Column, links: Column | None) -> tuple[bool, ...]:
    as_in_links = {link.handle for link in links.links if link} if links else set()
    is_as_written = column.mostly(lambda cell: cell.lstrip("@") in as_in_links)
    return is_as_written, column.matches("@.*"), column.is_full, "handle" in column.ideas


def _author_in_links(choice: Choice, links: Column) -> None:
    others = [each for each in choice.free() if each.ideas <= {"?", "user", "name", "handle", "id", "post"}]
    choice.by_value("screen_name", [each for each in others if is_most(same_handles(each, links))])
    if proofs.has_one_handle(links):
        many = [each for each in choice.named("name") if each.is_surely_handle and same_handles(each, links) is None]
        choice.by_value("screen_name", many)
    is_unsettled = choice.is_open("screen_name") and "permalink" not in choice.given
    for each in choice.named("screen_name") if is_unsettled else ():
        if each.is_surely_handle and same_handles(each, links) == 0 and choice.proposed[each][0] == "screen_name":
            raise contradiction("authors", "screen_name", each, links)


def _unnamed_author(choice: Choice, is_missing: bool) -> None:
    """A category's words have the shape of handles too, and would merge strangers."""
    text = choice.chosen.get("text")
    if is_missing and not text:
        for each in (each for each in choice.free() if "by" in each.ideas and each.is_full):  # such as `retweeter`
            return choice.by_value("screen_name" if each.is_handle else "user_id", [each])
    others = [each for each in choice.unnamed("user", "name", "handle", "id") if not (each.is_flag or each.is_time)]
    others += [each for each in choice.unnamed("user", "url") if "url" in each.ideas and each.is_handle]
    others = [each for each in others if not proofs.is_of_the_thread(choice, each)]
    keys = [each for each in (choice.author, *choice.named("account_created_at")) if each]
    shaped = [each for each in others if each.is_handle and not any(key.varies_within(each) for key in keys)]
    mentioned = set(re.findall(r"@(\w+)", " ".join(text.filled).lower())) if text else set()

    def is_sure(column: Column) -> bool:
        known = mentioned & {cell.lower() for cell in column.distinct}
        if column.mostly(sites.profile_name):  # which may also be the page that all of them wrote on
            return any(each.varies_within(column) is False for each in choice.named("name"))
        return column.matches("@.*") or len(known) >= max(1, min(len(column.distinct) / 50, 3))

    found = [each for each in shaped if is_sure(each) and not proofs.strays(each, choice.author)]
    if not is_missing:
        found = found or [
            each for each in shaped if not choice.author and each.ideas == {"name"} and each.is_surely_handle
        ]
        return choice.by_value("screen_name", found if len(found) == 1 else [])
    if len(numbered := passing(choice, "user_id", loosely_named(choice, "user_id", others))) == 1:
        return choice.by_value("user_id", numbered)
    loose = [each for each in shaped if "id" not in each.ideas and text]
    found = found or loosely_named(choice, "screen_name", loose) or [each for each in loose if each.is_surely_handle]
    only(choice, "screen_name", found)
    for each in others if not choice.author and not choice.doubts and text else ():
        if len(each.distinct) >= min(len(each.filled), 2) and (field := _could_name_authors(each)):
            choice.doubts.setdefault(field, []).append(each)
    return None


def _could_name_authors(column: Column) -> str | None:
    if column.matches(r"\d{5,}"):
        return "user_id" if column.repeats or "user" in column.ideas else None
    if len(column.distinct) <= min(len(column.filled) / 4, 10) or not column.matches(r"(?!http)(?=.*[^\W\d]).{1,50}"):
        return None
    return "screen_name" if column.is_handle else "name"
