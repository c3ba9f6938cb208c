"""The tests that a column's values must pass to be a field: first by themselves, and then beside the other columns."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from ingest.columns import names
from ingest.columns.choice import AUTHOR, Choice
from ingest.columns.samples import MOST, Column, reads, share
from ingest.fields import dates, ids, languages, sites, values
from ingest.fields.permalinks import permalink
from ingest.readers.any_table import kind_named

_TARGET = "(reply|quote|retweet)"
_POST_COUNT = "(retweet|favorite|reply|quote)_count"
_PROFILE_COUNT = "(followers|friends|statuses|listed|favourites)_count"
_LINKS = r"(?:\[|c\()?[\s'\"{]*.{0,400}?(?:https?://|www\.).*|[\[\"']*[\w-]+\.[a-z]{2,}\S*.*"
_TRUTH = r"(?i:true|false|yes|no|[tf])"


def _are_ids(column: Column) -> bool:
    readable = column.mostly(lambda cell: ids.is_float(cell) or reads(_id, cell))
    return readable and not column.matches(rf"{_TRUTH}|https?:.*")


def _id(cell: str, field: str) -> str:
    return values.identifier(ids.unwrapped(cell), field)


def _are_words(column: Column) -> bool:
    return not column.matches(r"[\d.,eE+-]+|(?i:true|false)|\[[{'\"].*\]") and not column.is_time


# For some fields: what their values are, and the test of that.
_SHAPES: list[tuple[str, str, Callable[[Column], bool]]] = [
    (f"({_TARGET}_|thread_)?id", "ids", lambda c: c.mostly(permalink) or (_are_ids(c) and not c.matches("did:.*"))),
    ("(.*user|reposter)_id|album", "ids", lambda c: _are_ids(c) and not c.mostly(permalink)),
    ("permalink", "addresses of posts", lambda c: c.mostly(permalink, 0.5)),
    (".*screen_name", "handles", lambda c: c.is_handle),
    ("name", "names", lambda c: _are_words(c) and not c.matches(r"https?://.*|UC[\w-]{22}")),
    (".*text|title|source|description", "words", _are_words),
    (".*_at", "times", lambda c: c.is_time),
    ("time", "times of day", lambda c: c.mostly(dates.CLOCK.fullmatch)),
    ("zone", "time zones", lambda c: c.mostly(dates.zone_named)),
    (".*_count", "counts", lambda c: c.mostly(lambda cell: reads(values.count, cell), 0.5)),
    (_PROFILE_COUNT, "counts: they number the rows", lambda c: not c.counts_rows),
    ("is_.*|verified|protected|promoted|automated", "true or false", lambda c: c.is_flag),
    ("lang", "languages", lambda c: c.mostly(languages.code, 0.5)),
    ("platform", "known platforms", lambda c: c.mostly(sites.platform_named, 0.6)),
    ("kind", "kinds of post", lambda c: c.mostly(kind_named, 0.01) and len(c.distinct) < 20),
    ("urls", "shared links", lambda c: c.matches(_LINKS, 0.5) and not c.mostly(sites.is_media)),
    ("url", "websites", lambda c: c.matches(r"\S+\.\S+") and not c.mostly(sites.platform_at)),
    ("hashtags", "hashtags", lambda c: not c.matches(rf"[\d.]+|{_TRUTH}")),
    ("mentions|mention_ids", "accounts", lambda c: not c.matches(rf"\d\d?(\.0)?|{_TRUTH}")),
    (".*users|references|posts|follows|followers", "lists", lambda c: c.matches(r"\[.*")),
]
Test = Callable[[Choice, Column], bool]
_RULES: list[tuple[str, str, Test]] = []


def objection(choice: Choice, field: str, column: Column) -> str | None:
    """Why a column is not this field. An empty column passes, since later rows may fill it."""
    for fields, what, holds in _SHAPES if column.filled else ():
        if re.fullmatch(fields, field) and not holds(column):
            return f"its name suggests {field}, but its values are not {what}"
    rules = (rule for rule in _RULES if column.filled and re.fullmatch(rule[0], field))
    return next((reason for _, reason, fails in rules if fails(choice, column)), None)


def _refuses(fields: str, reason: str) -> Callable[[Test], Test]:
    """Marks a function that says whether a column fails to be one of `fields`."""

    def register(fails: Test) -> Test:
        _RULES.append((fields, reason, fails))
        return fails

    return register


def same_ids(column: Column, links: Column) -> float | None:
    """The share of rows in which a column has the permalink's id, perhaps rounded. None if no row has both."""
    pairs = ((id, link.id) for id, link in zip(column.ids, links.links, strict=True) if id and link)
    return share(own == id or own.endswith((f"/{id}", f"_{id}")) or ids.is_rounding_of(id, own) for id, own in pairs)


def has_one_handle(links: Column) -> bool:
    return len({link.handle.lower() for link in links.links if link and link.handle}) == 1


def same_handles(column: Column, links: Column | None) -> float | None:
    """None if no row has both, or if a script has made the links with one word in the place of every handle."""
    agreement = share(
        cell.removeprefix("@").lower() in (link.handle.lower(), link.handle.lower().partition("@")[0])
        for cell, link in zip(column.cells, links.links if links else (), strict=False)
        if cell and link and link.handle and link.platform not in ("facebook", "telegram")  # those name the page
    )
    is_filler = links and agreement == 0 and has_one_handle(links) and len(column.distinct) > 2
    return None if is_filler and column.is_surely_handle else agreement


def timed(column: Column, exact: list[int | None], order: str | None = None) -> list[tuple[int, int]]:
    """The time that the column states and the `exact` one, for the rows that have both."""
    stated = ((dates.plausible(cell, order), time) for cell, time in zip(column.cells, exact, strict=False) if time)
    return [(said, time) for said, time in stated if said and time]


def same_times(column: Column, exact: list[int | None], order: str | None = None) -> float | None:
    """The share of rows whose time is the `exact` one, in some zone. Without an `order` of dates, by the best one."""
    if not order and any(exact) and any(map(dates.order_of, column.filled)):
        shares = [same_times(column, exact, each) for each in dates.ORDERS]
        return max((each for each in shares if each is not None), default=None)
    return share(ids.zone_offset(*pair) is not None for pair in timed(column, exact, order))


def is_most(part: float | None) -> bool:
    return part is not None and part >= MOST


def is_under_half(part: float | None) -> bool:
    return part is not None and part < 0.5


def strays(column: Column, key: Column | None) -> bool:
    """Whether rows with the same `key` differ in `column` more often than a few changes of name would explain."""
    return bool(key and column.varies_within(key) and sum(len(set(each)) - 1 for each in column.groups(key)) > 2)


def have_several_authors(choice: Choice, column: Column) -> bool:
    """A post has one author, so an id or address that several give is something that they shared."""
    named = [choice.author] if choice.author else [c for c in choice.named(*AUTHOR) if "id" not in choice.proposed[c]]
    return column.repeats and {each.varies_within(column) for each in named if each.filled} == {True}


def is_counted_by_channel(choice: Choice, column: Column) -> bool:
    """Whether its numbers repeat, but not within a channel."""
    channels = (each for each in choice.columns if each.ideas & {"user", "place", "handle"} and each.repeats)
    pairs = (set(zip(column.cells, each.cells, strict=True)) for each in channels)
    return column.matches(r"\d{1,7}") and any(len(each) >= MOST * len(column.cells) for each in pairs)


def are_accounts(choice: Choice, column: Column) -> bool:
    """Whether ids are the file's authors' and not its posts', or too short for posts whose own are X's long ones."""
    authors, posts = (choice.chosen[field].distinct if field in choice.chosen else set() for field in ("user_id", "id"))
    if len(column.distinct & (authors - posts)) > max(2, len(column.distinct) / 2) and not column.distinct & posts:
        return True
    return column.matches("did:.*") or (column.matches(r"[1-9]\d{3,9}(\.0)?", 0.5) and any(choice.id_times()))


@_refuses("text", "it holds the lines above each post on the page")
def _is_heading(choice: Choice, column: Column) -> bool:
    return column.matches(r"[^\n]*\n@\w+\n.{0,30}")


@_refuses("text|title", "it is the same for different posts, so it belongs to what they answer")
def _is_answered(choice: Choice, column: Column) -> bool:
    others = [choice.chosen["text"]] if "text" in choice.chosen else choice.named("text")
    others = [each for each in others if each.is_full and "replies" not in each.ideas and _are_words(each)]
    return column.repeats and any(each.varies_within(column) and not column.varies_within(each) for each in others)


@_refuses("text", "it is steady within an account, as a bio is")
def _is_bio(choice: Choice, column: Column) -> bool:
    if "text" in choice.proposed[column][:1]:
        return False
    return any(column.varies_within(each) is False for each in choice.named(*AUTHOR) if each.repeats)


@_refuses("permalink", "different posts have the same address in it, so it is not their own")
def _is_shared_address(choice: Choice, column: Column) -> bool:
    own = replace(column, cells=[link.id if link else "" for link in column.links])
    text = choice.chosen.get("text")
    return have_several_authors(choice, own) or bool(own.repeats and text and text.varies_within(own))


@_refuses("permalink", "it holds links that the posts share, and not their own addresses")
def _is_shared_link(choice: Choice, column: Column) -> bool:
    if column.mostly(lambda cell: (link := permalink(cell)) and link.platform == "x", 0.3):
        return False  # the posts' ids settle that
    texts = choice.chosen["text"].cells if "text" in choice.chosen else []
    in_text = share(cell in text for cell, text in zip(column.cells, texts, strict=False) if cell)
    if is_most(in_text) or any("subreddit" in each.name.lower() for each in choice.columns):
        return not column.matches(r"(https?://[\w.]*reddit\.com)?/r/.*", 0.95)
    return column.ideas == {"url"} and not (
        column.is_full and column.mostly(lambda cell: permalink(cell) or sites.platform_at(cell))
    )


@_refuses("id", "different posts have the same value in it, so it is not their id")
def _is_shared_id(choice: Choice, column: Column) -> bool:
    text = choice.chosen.get("text")
    may_repeat = column.is_rounded or is_counted_by_channel(choice, column)
    return bool(text and column.repeats and not may_repeat and text.varies_within(column))


@_refuses("id", "it is not the id in the posts' addresses")
def _is_another_id(choice: Choice, column: Column) -> bool:
    return "permalink" in choice.chosen and is_under_half(same_ids(column, choice.chosen["permalink"]))


@_refuses(f"created_at|{_POST_COUNT}|user_id|screen_name|name", "it belongs to the post that the rows comment on")
def is_of_the_thread(choice: Choice, column: Column) -> bool:
    thread, text = choice.thread, choice.chosen.get("text")
    if not (thread and text) or (
        choice.proposed[column][:1] in (["screen_name"], ["user_id"], ["name"]) and "comment" not in text.ideas
    ):
        return False
    groups = column.groups(thread)
    return len(column.distinct) > 1 and sum(map(len, groups)) > 9 and all(len(set(each)) == 1 for each in groups)


@_refuses("user_id", "its values are not those of accounts")
def _is_no_account_id(choice: Choice, column: Column) -> bool:
    if "id" not in column.ideas:
        is_handle = column.is_handle and not column.matches(r"[\da-f-]{21,}")
        return is_handle or not column.matches(r"\S*\d\S*|did:\S+|UC[\w-]{22}", 0.95)
    if column.ideas != {"id"} or "id" not in choice.format.columns:
        return False
    # A bare `id` that is not the post's may as well be a row's number.
    if not (links := choice.chosen.get("permalink")):
        return not (column.repeats and column in choice.reasons)
    authors = replace(links, cells=[(link.handle or link.user_id or "") if link else "" for link in links.links])
    if not is_under_half(same_ids(column, links)) or column.varies_within(authors) or authors.varies_within(column):
        return True
    return not (column.repeats or (column.matches(r"\D*\d{4,}\D*", 0.95) and column.name.lower() != "id"))


@_refuses("user_id", "its numbers hold the posts' times, so they are the posts' ids")
def _holds_the_times(choice: Choice, column: Column) -> bool:
    times = (each for each in choice.named("created_at") if each.has_clock)
    return "text" in choice.chosen and any(is_most(same_times(each, choice.id_times(column))) for each in times)


@_refuses("screen_name", "its values are not the handles of the posts' authors")
def _is_no_handle(choice: Choice, column: Column) -> bool:
    is_plain = "handle" in column.ideas and "username" not in names.words(column.name)
    if column.ideas == {"id"}:
        return not column.matches("@.*")
    if (agreement := same_handles(column, choice.chosen.get("permalink"))) is not None:
        return is_under_half(agreement) if is_plain else not is_most(agreement)
    if "url" in column.ideas:  # which is worth less than an id, as it may hold one
        return "user_id" in choice.chosen
    if choice.proposed[column][:1] == ["name"]:
        return not column.matches("@.*")
    keys = [choice.chosen["user_id"]] if "user_id" in choice.chosen else choice.named("account_created_at")
    return not (is_plain or column.is_surely_handle) and any(key.varies_within(column) for key in keys)


@_refuses("screen_name|name|description|location|url|account_created_at|verified", "it changes within an account")
def _is_unsteady(choice: Choice, column: Column) -> bool:
    return strays(column, choice.author)


@_refuses("name|description|url|screen_name", "different accounts have the same value in it")
def _is_common(choice: Choice, column: Column) -> bool:
    pairs = zip(choice.author.cells if choice.author else (), column.cells, strict=False)
    accounts = {account for account, cell in pairs if cell and account}
    least = 10 if "description" in choice.proposed[column] else 3  # a few accounts may well share a bio
    return len(accounts) >= max(least, 2 * len(column.distinct)) and not column.matches("(?i)undefined|unknown")


@_refuses(_PROFILE_COUNT, "it jumps about within an account, as a post's count does")
def _jumps(choice: Choice, column: Column) -> bool:
    groups = column.groups(choice.author) if choice.author else []
    counts = ([values.count(cell, "") or 0 for cell in each if reads(values.count, cell)] for each in groups)
    steps = [(a, b) for each in counts for a, b in pairwise(each)]
    return len(steps) > 4 and is_under_half(share(abs(a - b) <= 1 + max(a, b) / 10 for a, b in steps))


@_refuses(_PROFILE_COUNT, "it is mostly 0 and the profile has no other count, so it is a post's")
def _is_lone_zero(choice: Choice, column: Column) -> bool:
    counts = [each for each in choice.columns if re.fullmatch(_PROFILE_COUNT, "".join(choice.proposed[each][:1]))]
    is_bare = len(names.words(column.name)) == 1
    return "text" in choice.chosen and is_bare and counts == [column] and column.matches(r"0(\.0)?")


@_refuses("created_at", "its times are not those in the posts' ids")
def _is_another_time(choice: Choice, column: Column) -> bool:
    exact = choice.id_times() if "permalink" in choice.chosen else []
    near = share(abs(said - time) <= 60_000 for said, time in timed(column, exact))
    return is_under_half(near) and is_under_half(same_times(column, exact))


@_refuses(f"is_{_TARGET}", "it stands among counts, so its 0 and 1 are counts too")
def _is_among_counts(choice: Choice, column: Column) -> bool:
    def is_bare(each: Column) -> bool:
        return len(names.words(each.name)) == 1

    likes = [each for each in choice.columns if each.ideas == {"likes"} and is_bare(each) and not each.is_flag]
    counted = [each for each in choice.columns if choice.proposed[each][:1] == choice.proposed[column][1:2]]
    return is_bare(column) and column.matches(r"[01](\.0)?") and bool(likes) and not counted


@_refuses(f"{_TARGET}_id", "its values do not look like the posts' own ids")
def _is_no_target(choice: Choice, column: Column) -> bool:
    given = replace(column, cells=[id if id not in ("0", "0.0", "-1") else "" for id in column.ids])
    if column.mostly(lambda cell: "/" in cell) or not given.filled:
        return not given.filled and not column.ideas & {"id", "url"}
    own = choice.chosen.get("id")
    if own and given.distinct & set(own.ids) and not given.matches(r"\d{1,3}"):
        return False
    if not column.ideas & {"id", "url"} and not given.matches(r"[\d.eE+]{8,}|t[13]_\w+|Ug[\w-]+", 1):
        return True
    is_numeric = bool(own and own.matches(r"\d+", 1))
    return are_accounts(choice, column) or (is_numeric and not given.matches(r"[\d.,eE+]+|t[13]_\w+", 0.5))


@_refuses(f"{_TARGET}_user_id", "its values are not the ids of accounts")
def _is_no_target_author(choice: Choice, column: Column) -> bool:
    if "id" not in column.ideas:
        return not column.matches(r"\d+|did:.*")
    return not column.ideas & {"user", "place"} and not are_accounts(choice, column)


@_refuses("thread_id", "it names the post that the rows are under")
def _is_no_thread(choice: Choice, column: Column) -> bool:
    return "thread" not in column.ideas and choice.platform != "reddit"


@_refuses("urls", "it holds the posts' own addresses, or those of what they are under")
def _is_own_address(choice: Choice, column: Column) -> bool:
    if choice.platform == "reddit" or "text" not in choice.chosen:  # Reddit's reader tells them apart in each row
        return "post" in column.ideas
    keys = [each.ids for each in (choice.chosen.get("id"), choice.author) if each]
    rows = zip(column.cells, *keys, strict=True)
    named = share(any(len(key) > 4 and key.lstrip("@") in cell for key in row) for cell, *row in rows if cell)
    on_site = column.mostly(lambda cell: choice.platform and sites.platform_at(cell) == choice.platform)
    # Or each row has a page of its own on one site, though its text has no link.
    hosts = {cell.partition("//")[2].partition("/")[0] for cell in column.filled}
    is_unwritten = not choice.chosen["text"].matches(".*https?:.*", 0.5)
    on_site = on_site or (len(hosts) == 1 and len(column.distinct) > 9 and not column.repeats and is_unwritten)
    is_single = not column.ideas & {"urls", "expanded", "share"}
    return is_single and (is_most(named) or (column.is_full and (on_site or "post" in column.ideas)))


@_refuses("favourites_count", "it counts a post's likes, and not those that the account gave")
def _is_of_a_post(choice: Choice, column: Column) -> bool:
    return "text" in choice.chosen and "user" not in column.ideas and "favourites" not in names.words(column.name)


@_refuses("automated", "outside Mastodon and Telegram, such a column is a label and no flag of the platform's")
def _is_label(choice: Choice, column: Column) -> bool:
    return choice.platform not in ("mastodon", "telegram")
