"""Chooses a column for each field. A name proposes, the values must prove it, and a field that fails stays empty."""

import re
from collections.abc import Callable
from typing import Any

from ingest.columns import names, platform, proofs
from ingest.columns.choice import AUTHOR, Choice, Conflict
from ingest.columns.proofs import is_most, same_handles, same_ids, same_times
from ingest.columns.samples import Column, share
from ingest.fields import dates, ids, sites
from ingest.fields.permalinks import permalink
from ingest.readers import any_table
from ingest.readers.layouts import plain_name

_DAY = 86_400_000
_SHARED = re.compile(r"object|item|hash|url|link|domain|image|photo|video|media|audio|music|sound", re.IGNORECASE)
_SIGNS = {"hashtags": r"(?<!\S)#\w", "mentions": r"(?<!\S)@\w", "urls": "https?://"}  # of each, in a text
_LEAVE_OUT = "to leave it out"


def _passing(choice: Choice, field: str, columns: list[Column]) -> list[Column]:
    objections = {column: proofs.objection(choice, field, column) for column in columns}
    for column, why in objections.items():
        likeliest = [*choice.proposed[column], field][0]
        if why and (field == likeliest or (choice.is_open(likeliest) and column not in choice.reasons)):
            choice.reasons[column] = why
    return [column for column in columns if not objections[column]]


def _take(choice: Choice, field: str, prefer: Callable[[Column], Any] = lambda _: 0) -> list[Column]:
    """Choose among the columns that are named for a field and pass its tests. Returns them all, the chosen one first.

    Best is one that is filled; then one that `prefer` gives most for; then the one whose name says it most plainly.
    """

    def merit(column: Column) -> tuple[Any, ...]:
        is_comments = "comment" in column.ideas and column.is_full  # beside a column of the post that it is under
        is_text = "str" in names.words(column.name)  # which no program rounds
        by_name = (-choice.proposed[column].index(field), is_text, plain_name(column.name) == plain_name(field))
        return bool(column.filled), prefer(column), is_comments, not column.is_rounded, *by_name

    named = choice.named(field) if choice.is_open(field) else []
    named = [each for each in named if each.filled or (choice.proposed[each][0] == field != "platform")]
    if found := sorted(_passing(choice, field, named), key=merit, reverse=True):
        choice.chosen[field] = found[0]
    return found


def _only(choice: Choice, field: str, found: list[Column]) -> None:
    """Without a name to go by, a column is taken only if no other passes too."""
    if len({tuple(each.cells) for each in found}) == 1:
        choice.by_value(field, found)
    elif found and choice.is_open(field):
        choice.doubts[field] = found


def _loosely_named(choice: Choice, field: str, columns: list[Column]) -> list[Column]:
    return [each for each in columns if field in names.fields(each.name, loosely=True)[:1]]


def follows(choice: Choice) -> None:
    """By name only: one column of ids looks like another."""
    for field, usual in choice.format.columns.items():
        named = {plain_name(column.name).replace(".", ""): column for column in choice.free()}
        if choice.is_open(field) and (name := next((name for name in usual if name in named), None)):
            choice.chosen[field] = named[name]


def accounts(choice: Choice) -> None:
    for field in ("user_id", "screen_name", "platform"):
        _take(choice, field)
    platform.find(choice)
    for field in choice.format.columns:
        _take(choice, field)


def posts(choice: Choice) -> None:
    """Each step may lean on those before it."""
    for step in (_text, _permalink, _id, _thread, _author, _time, _id_by_time):
        step(choice)
    for field in ("platform", "source"):
        _take(choice, field)
    platform.find(choice)
    for kind in names.KINDS:
        _take(choice, f"{kind}_id", lambda each: (each.mostly(permalink), each.matches("at://.*")))
    _take(choice, "urls", lambda each: ("expanded" in each.ideas, "urls" in each.ideas))
    for field in (
        field for field in choice.format.columns if field not in ("id", "text", "permalink", "created_at", *AUTHOR[:3])
    ):
        _take(choice, field, lambda each: len(each.distinct) > 1)
    if choice.thread and choice.is_open("thread") and (choice.platform == "reddit" or "id" not in choice.chosen):
        choice.chosen["thread"] = choice.thread
    if choice.platform == "x" and "title" not in choice.given and (title := choice.chosen.pop("title", None)):
        choice.reasons[title] = "posts on X have no titles"
    if choice.platform == "telegram" and (author := choice.author) and choice.is_open("channel"):
        id = choice.chosen.get("id")
        if "place" in author.ideas or author.matches(sites.TELEGRAM_CHANNEL) or (id and id.repeats):
            choice.chosen["channel"] = author
    for step in (_clock, _targets, _lists) if "text" in choice.chosen else (_clock, _lists, _shared_things):
        step(choice)


def _text(choice: Choice) -> None:
    def length(column: Column) -> tuple[bool, int]:
        return column.is_prose, sum(map(len, column.distinct))

    bios = [each for each in choice.named("text") if each.ideas == {"description"}]
    choice.proposed |= {each: ["description"] for each in bios}  # as a rule the author's, unless nothing else is text
    _take(choice, "text", length)
    text = choice.chosen.get("text")
    _take(choice, "title", length)
    if "text" in choice.given or (text and text.filled):
        return
    found = [each for each in choice.unnamed("text", "description") if each.is_prose]
    found = [each for each in found if len(each.distinct) > min(len(each.filled) / 20, len(each.filled) - 1, 1)]
    if title := choice.chosen.get("title"):
        if body := _passing(choice, "text", bios):
            choice.chosen["text"] = body[0]
        elif not text and title.is_prose:
            choice.chosen["text"] = choice.chosen.pop("title")
        if "text" in choice.chosen:
            return
    if found := _passing(choice, "text", found):
        choice.chosen.pop("text", None)
        # Names, places and titles are words too, but far fewer.
        longest = max(length(each)[1] for each in found)
        found = _loosely_named(choice, "text", found) or [each for each in found if 2 * length(each)[1] > longest]
        _only(choice, "text", found)


def _permalink(choice: Choice) -> None:
    found = [each for each in choice.free() if each.ideas <= {"?", "url", "post", "comment", "id", "place", "text"}]
    found = [
        each for each in found if "permalink" in choice.proposed[each] or (each.is_full and "object" not in each.name)
    ]
    found = [each for each in found if each.mostly(permalink, 0.5)]
    if choice.is_open("permalink") and (found := _passing(choice, "permalink", found)):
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
    _take(
        choice,
        "id",
        lambda each: (not each.is_rounded, not each.counts_rows, each.matches(".{15,}"), len(each.distinct)),
    )
    id, links = choice.chosen.get("id"), choice.chosen.get("permalink")
    if id and not id.filled:
        del choice.chosen["id"]
    elif id and "id" not in choice.given and not id.is_rounded and proofs.have_several_authors(choice, id):
        if "text" not in choice.chosen:
            choice.by_value("retweet_id", [choice.chosen.pop("id")])
        elif not choice.chosen["text"].varies_within(id):
            what = f"rows with the same {id.name} have different authors"
            raise Conflict(what, (f"retweet_id={id.name}", "if it is the retweeted post"), ("id=", _LEAVE_OUT))
    if not links or not choice.is_open("id"):
        return
    choice.by_value("id", [each for each in choice.unnamed("id") if is_most(same_ids(each, links))])
    rivals = [each for each in choice.named("id") if each.mostly(ids.time_of)]
    if choice.is_open("id") and rivals and any(choice.id_times()) and "permalink" not in choice.given:
        if links.ideas == {"url"} and "permalink" not in names.words(links.name):
            del choice.chosen["permalink"]  # links to other posts
            choice.chosen["id"] = rivals[0]
        elif "post" in rivals[0].ideas:
            raise _contradiction("posts", "id", rivals[0], links)


def _contradiction(what: str, field: str, column: Column, links: Column) -> Conflict:
    found = f"{column.name} and {links.name} name different {what}, as in {column.filled[0]} and {links.filled[0]:.100}"
    return Conflict(found, (f"{field}=", "to leave out the first"), ("permalink=", "to leave out the second"))


def _thread(choice: Choice) -> None:
    """A post's id, address or words, where they repeat beside different texts, are those of the post commented on."""
    text = choice.chosen.get("text")
    named = (each for each in choice.named("id", "permalink", "text", "title") if each in choice.reasons)
    found = [each for each in named if each.ideas != {"id"} and each.repeats and text and proofs.strays(text, each)]
    choice.thread = max(found, key=lambda each: each.mostly(permalink), default=None)


def _author(choice: Choice) -> None:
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
        "user_id": _take(
            choice, "user_id", lambda each: (each not in places, each.ideas != {"id"}, len(each.distinct))
        ),
        "screen_name": _take(choice, "screen_name", lambda each: (each not in places, _marks_of_handles(each, links))),
    }
    user_id = choice.chosen.get("user_id")
    if links:
        _author_in_links(choice, links)
    elif choice.is_open("screen_name") and user_id and text and user_id.is_surely_handle:
        choice.chosen["screen_name"] = user_id  # so that mentions find them
    elif choice.is_open("screen_name") and not choice.origin.author:
        _unnamed_author(choice, is_missing=not user_id and not _passing(choice, "name", choice.named("name")))
    if not user_id:
        choice.by_value("user_id", [each for each in choice.unnamed("id", "user") if each.matches("did:.*")])
    _take(choice, "name")
    author = choice.author
    if (
        not author
        or choice.given.keys() & set(AUTHOR)
        or is_most(same_handles(choice.chosen.get("screen_name", author), links))
    ):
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
    for each in (
        choice.named("screen_name") if choice.is_open("screen_name") and "permalink" not in choice.given else ()
    ):
        if each.is_surely_handle and same_handles(each, links) == 0 and choice.proposed[each][0] == "screen_name":
            raise _contradiction("authors", "screen_name", each, links)


def _unnamed_author(choice: Choice, is_missing: bool) -> None:
    """A category's words have the shape of handles too, and would merge strangers."""
    text = choice.chosen.get("text")
    if is_missing and not text:
        for each in (each for each in choice.free() if "by" in each.ideas and each.is_full):  # such as `retweeter`
            return choice.by_value("screen_name" if each.is_handle else "user_id", [each])
    others = [each for each in choice.unnamed("user", "name", "handle", "id") if not (each.is_flag or each.is_time)]
    others = [each for each in others if not proofs.is_of_the_thread(choice, each)]
    keys = [each for each in (choice.author, *choice.named("account_created_at")) if each]
    shaped = [each for each in others if each.is_handle and not any(key.varies_within(each) for key in keys)]
    mentioned = set(re.findall(r"@(\w+)", " ".join(text.filled).lower())) if text else set()

    def is_sure(column: Column) -> bool:
        known = mentioned & {cell.lower() for cell in column.distinct}
        return column.matches("@.*") or len(known) >= max(1, min(len(column.distinct) / 50, 3))

    found = [each for each in shaped if is_sure(each) and not proofs.strays(each, choice.author)]
    if not is_missing:
        found = found or [
            each for each in shaped if not choice.author and each.ideas == {"name"} and each.is_surely_handle
        ]
        return choice.by_value("screen_name", found if len(found) == 1 else [])
    loose = [each for each in shaped if "id" not in each.ideas and text]
    _only(
        choice,
        "screen_name",
        found or _loosely_named(choice, "screen_name", loose) or [c for c in loose if c.is_surely_handle],
    )
    for each in others if not choice.author and not choice.doubts and text else ():
        if len(each.distinct) > 1 and (field := _could_name_authors(each)):
            choice.doubts.setdefault(field, []).append(each)
    return None


def _could_name_authors(column: Column) -> str | None:
    if column.matches(r"\d{5,}"):
        return "user_id" if column.repeats or "user" in column.ideas else None
    if len(column.distinct) <= min(len(column.filled) / 4, 10) or not column.matches(r"(?!http)(?=.*[^\W\d]).{1,50}"):
        return None
    return "screen_name" if column.is_handle else "name"


def _time(choice: Choice) -> None:
    exact, named = choice.id_times(), [each for each in choice.named("created_at") if each.filled]

    def exactness(column: Column) -> tuple[bool, ...]:
        is_local = "local" in column.name.lower()
        return is_most(same_times(column, exact)), column.is_full, column.has_clock, column.tells_zone, not is_local

    found = _take(choice, "created_at", exactness)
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
    others = [each for each in others if not each.matches(r"[\d.]+") or "time" in each.ideas]
    if choice.is_open("created_at") and (others := _passing(choice, "created_at", others)):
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


def _clock(choice: Choice) -> None:
    """Days beside a column of times of day are not at midnight."""
    if (day := choice.chosen.get("created_at")) and not day.has_clock:
        choice.by_value("time", [each for each in choice.unnamed("time") if each.mostly(dates.CLOCK.fullmatch)])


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


def _targets(choice: Choice) -> None:
    """A column that names other posts is told by the rows that fill it: those of `RT @`, of `@`, or of a kind."""

    def holds_kinds(column: Column) -> bool:
        kinds = {any_table.kind_named(cell) for cell in column.distinct if len(cell) > 1}
        return len(column.distinct) > 1 and "retweet" in kinds and not column.is_prose

    def others() -> list[Column]:
        found = [each for each in choice.free() if not each.is_full and "urls" not in choice.proposed[each]]
        found = [each for each in found if each.ideas <= {"?", "id", "url", "post"} or each.ideas & {"?", "references"}]
        found = [each for each in found if not each.ideas & {"other", "thread", "user", "mentions", "quote"}]
        return [each for each in found if each.mostly(lambda cell: permalink(cell) or ids.time_of(cell), 0.95)]

    for field, start in (("retweet_id", "RT @"), ("reply_id", "@")):
        marked = {at for at, text in enumerate(choice.chosen["text"].cells) if text.startswith(start)}
        found = [
            c
            for c in others()
            if sum(bool(c.cells[at]) for at in marked) >= max(2, 0.9 * len(c.filled), len(marked) / 2)
        ]
        choice.by_value(field, found if len(found) == 1 else [])
    choice.by_value("kind", [each for each in choice.free() if len(each.distinct) < 12 and holds_kinds(each)])
    if kinds := choice.chosen.get("kind"):
        tied = [any_table.kind_named(cell) in names.KINDS for cell in kinds.cells]
        found = [each for each in others() if list(map(bool, each.cells)) == tied]
        choice.by_value("target_id", found if len(found) == 1 else [])


def _lists(choice: Choice) -> None:
    """A list may be spread over numbered columns, and links may stand under any name."""
    text = choice.chosen.get("text")
    for field, sign in _SIGNS.items():
        if (first := choice.chosen.get(field)) and field not in choice.given:
            stem = re.sub(r"\d+", "0", first.name)
            choice.chosen |= {f"{field} {c.at}": c for c in choice.free() if re.sub(r"\d+", "0", c.name) == stem}
            if text and not first.filled and re.search(sign, " ".join(text.filled)):
                del choice.chosen[field]  # it was never filled in
    unnamed = (each for each in choice.free() if each.ideas <= {"?", "url", "urls", "expanded"})
    for each in unnamed if text and choice.is_open("urls") else ():
        beside = (words for words, cell in zip(choice.chosen["text"].cells, each.cells, strict=True) if cell)
        if each.matches(r"https?://(?!t\.co/|\S*twimg)\S+") and all("://t.co/" in words for words in beside):
            choice.chosen[f"resolved_urls {each.at}"] = each


def _shared_things(choice: Choice) -> None:
    """In a table of who shared what: a post, a link, a hashtag, or else an item of the column's kind."""
    own = choice.chosen["id"].distinct if "id" in choice.chosen else set()
    for column in choice.free():
        if not column.filled or not _SHARED.search(column.name) or column.ideas & {"user", "count", "type"}:
            continue
        are_own = any(len(cell) > 9 for cell in own & column.distinct)  # small numbers meet by chance
        if "object" in column.name.lower() and (are_own or column.mostly(ids.time_of) or column.mostly(permalink)):
            choice.by_value("retweet_id", [column])
        elif column.matches(r"https?://\S+") and "other" not in column.ideas:
            choice.by_value("urls", [column])
        elif column.matches(r"#\w.*"):
            choice.by_value("hashtags", [column])
        elif not column.is_flag and (kind := re.sub(r"\W+", "_", column.name.lower(), flags=re.ASCII).strip("_")):
            choice.by_value(f"item:{kind[:32]}", [column])
