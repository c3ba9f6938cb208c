"""Chooses a column for each field. A name proposes, the values must prove it, and a field that fails stays empty."""

import re

from ingest.columns import authors, names, platform, proofs, ties, times
from ingest.columns.choice import AUTHOR, Choice, Conflict
from ingest.columns.picking import contradiction, loosely_named, only, passing, take
from ingest.columns.proofs import is_most, same_ids, same_times
from ingest.columns.samples import Column
from ingest.fields import ids, sites
from ingest.fields.permalinks import permalink
from ingest.readers.layouts import plain_name


def follows(choice: Choice) -> None:
    """By name only: one column of ids looks like another."""
    for field, usual in choice.format.columns.items():
        named = {plain_name(column.name).replace(".", ""): column for column in choice.free()}
        if choice.is_open(field) and (name := next((name for name in usual if name in named), None)):
            choice.chosen[field] = named[name]


def accounts(choice: Choice) -> None:
    for field in ("user_id", "screen_name", "platform"):
        take(choice, field)
    platform.find(choice)
    for field in choice.format.columns:
        take(choice, field)


def posts(choice: Choice) -> None:
    """Each step may lean on those before it."""
    for step in (_text, _permalink, _id, _thread, authors.choose, times.choose, _id_by_time):
        step(choice)
    for field in ("platform", "source"):
        take(choice, field)
    platform.find(choice)
    for kind in names.KINDS:
        take(choice, f"{kind}_id", lambda each: (each.mostly(permalink), each.matches("at://.*")))
    take(choice, "urls", lambda each: ("expanded" in each.ideas, "urls" in each.ideas))
    for field in choice.format.columns:
        if field not in ("id", "text", "permalink", "created_at", *AUTHOR[:3]):
            take(choice, field, lambda each: len(each.distinct) > 1)
    if choice.thread and choice.is_open("thread") and (choice.platform == "reddit" or "id" not in choice.chosen):
        choice.chosen["thread"] = choice.thread
    if choice.platform == "x" and "title" not in choice.given and (title := choice.chosen.pop("title", None)):
        choice.reasons[title] = "posts on X have no titles"
    if choice.platform == "telegram" and (author := choice.author) and choice.is_open("channel"):
        id = choice.chosen.get("id")
        if "place" in author.ideas or author.matches(sites.TELEGRAM_CHANNEL) or (id and id.repeats):
            choice.chosen["channel"] = author
    times.clock(choice)
    if "text" in choice.chosen:
        ties.targets(choice)
    ties.lists(choice)
    if "text" not in choice.chosen:
        ties.shared_things(choice)


def _text(choice: Choice) -> None:
    def length(column: Column) -> tuple[bool, int]:
        return column.is_prose and "replies" not in column.ideas, sum(map(len, column.distinct))

    bios = [each for each in choice.named("text") if each.ideas == {"description"}]
    choice.proposed |= {each: ["description"] for each in bios}  # as a rule the author's, unless nothing else is text
    take(choice, "text", length)
    text = choice.chosen.get("text")
    take(choice, "title", length)
    if "text" in choice.given or (text and text.filled):
        return
    found = [each for each in choice.unnamed("text", "description") if each.is_prose]
    found = [each for each in found if len(each.distinct) > min(len(each.filled) / 20, len(each.filled) - 1, 1)]
    if title := choice.chosen.get("title"):
        if body := passing(choice, "text", bios):
            choice.chosen["text"] = body[0]
        elif not text and title.is_prose:
            choice.chosen["text"] = choice.chosen.pop("title")
        if "text" in choice.chosen:
            return
    if found := passing(choice, "text", found):
        choice.chosen.pop("text", None)
        # Names, places and titles are words too, but far fewer.
        longest = max(length(each)[1] for each in found)
        found = loosely_named(choice, "text", found) or [each for each in found if 2 * length(each)[1] > longest]
        only(choice, "text", found)
    elif not text:  # many posts may be pictures alone, but such a column may as well hold notes
        partial = (each for each in choice.free() if each.ideas <= {"?", "post"} and not each.is_full and each.is_prose)
        if found := [each for each in partial if 2 * len(each.distinct) > len(each.cells)]:
            choice.doubts["text"] = found


def _permalink(choice: Choice) -> None:
    harmless = {"?", "url", "website", "post", "comment", "id", "place", "text"}
    found = [each for each in choice.free() if each.ideas <= harmless and each.ideas != {"website"}]
    found = [
        each for each in found if "permalink" in choice.proposed[each] or (each.is_full and "object" not in each.name)
    ]
    found = [each for each in found if each.mostly(permalink, 0.5)]
    if choice.is_open("permalink") and (found := passing(choice, "permalink", found)):
        choice.chosen["permalink"] = max(
            found,
            key=lambda each: (
                any(link and link.user_id for link in each.links),
                each.mostly(permalink, 1),
                "permalink" in choice.proposed[each],
                len(each.filled),
            ),
        )


def _id(choice: Choice) -> None:
    def merit(column: Column) -> tuple[int, ...]:
        return not column.is_rounded, not column.counts_rows, column.matches(".{15,}"), len(column.distinct)

    take(choice, "id", merit)
    id, links = choice.chosen.get("id"), choice.chosen.get("permalink")
    if id and not id.filled:
        del choice.chosen["id"]
    elif id and "id" not in choice.given and not id.is_rounded and proofs.have_several_authors(choice, id):
        if "text" not in choice.chosen:
            choice.by_value("retweet_id", [choice.chosen.pop("id")])
        elif not choice.chosen["text"].varies_within(id):
            what = f"rows with the same {id.name} have different authors"
            raise Conflict(what, (f"retweet_id={id.name}", "if it is the retweeted post"), ("id=", "to leave it out"))
    if not links or not choice.is_open("id"):
        return
    choice.by_value("id", [each for each in choice.unnamed("id") if is_most(same_ids(each, links))])
    rivals = [each for each in choice.named("id") if each.mostly(ids.time_of)]
    if choice.is_open("id") and rivals and any(choice.id_times()) and "permalink" not in choice.given:
        if links.ideas == {"url"} and "permalink" not in names.words(links.name):
            del choice.chosen["permalink"]  # links to other posts
            choice.chosen["id"] = rivals[0]
        elif "post" in rivals[0].ideas:
            raise contradiction("posts", "id", rivals[0], links)


def _thread(choice: Choice) -> None:
    """A post's id, address or words, where they repeat beside different texts, are those of the post commented on."""
    text = choice.chosen.get("text")
    named = (each for each in choice.named("id", "permalink", "text", "title") if each in choice.reasons)
    found = [each for each in named if each.is_prose or each.mostly(permalink) or {"post"} < each.ideas]
    found = [each for each in found if each.repeats and text and proofs.strays(text, each)]
    choice.thread = max(found, key=lambda each: each.mostly(permalink), default=None)


def _id_by_time(choice: Choice) -> None:
    """An unnamed column is the id if its numbers hold the posts' times, or else are long, unique and close together."""
    if "permalink" in choice.chosen or "text" not in choice.chosen:
        return
    time = choice.chosen.get("created_at")
    numbers = [
        each for each in choice.unnamed("id", "user") if all(re.fullmatch(r"(\d{9,20})?", id) for id in each.ids)
    ]
    numbers = [each for each in numbers if not proofs.objection(choice, "id", each)]
    proven = [each for each in numbers if time and is_most(same_times(time, choice.id_times(each)))]
    if proven and "id" not in choice.given and (id := choice.chosen.get("id")) and id.matches(r"\d{1,7}"):
        del choice.chosen["id"]  # only the rows' numbers
    likely = [each for each in numbers if "user" not in each.ideas and len(each.distinct) > 0.95 * len(each.filled)]
    likely = [each for each in likely if len({len(id) for id in each.ids if id}) == 1 and (time or not each.is_time)]
    choice.by_value("id", proven or (likely if len(likely) == 1 else []))
