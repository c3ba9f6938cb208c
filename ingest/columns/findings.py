"""What the sample shows of the whole file, and what the user should be told of it."""

from collections import Counter

from ingest.columns import evidence, names
from ingest.columns.choice import Choice
from ingest.columns.samples import MOST, Column
from ingest.fields import dates, ids
from ingest.fields.permalinks import permalink
from ingest.files.tables import Row
from ingest.readers import any_table, posts, row_accounts
from ingest.readers.layouts import Layout
from ingest.records import TableFacts

_KINDS = ("reply", "quote", "retweet")


def layout(choice: Choice, header: Row, delimiter: str) -> Layout:
    chosen = choice.chosen
    with_ids = {field: column for field, column in chosen.items() if field == "id" or field.endswith(("_id", "_ids"))}
    return Layout(
        choice.format,
        header,
        delimiter,
        {field: column.at for field, column in chosen.items()},
        _facts(choice),
        paths={field: column.path for field, column in chosen.items() if column.path},
        rounded=frozenset(field for field in with_ids if _is_rounded(choice, field)),
        prefixed=frozenset(field for field in with_ids if any(each.is_rtweets for each in with_ids.values())),
    )


def _is_rounded(choice: Choice, field: str) -> bool:
    """Where the digits alone leave it open, the post's whole id may stand elsewhere in the file."""
    column, links, own = choice.chosen[field], choice.chosen.get("permalink"), choice.chosen.get("id")
    whole = {link.id for link in links.links if link} if links else set(own.ids) if own and own is not column else set()
    long = {id for id in column.ids if len(id) > 16 and id.isdecimal()}
    if long & whole and field == "id":
        return False  # each row's permalink decides
    by_start = {id[:14]: id for id in whole}
    near = [id for id in long - whole if id.endswith("0") and ids.is_rounding_of(id, by_start.get(id[:14], ""))]
    return ids.are_rounded(long) or (len(near) > len(long & whole) and all(id.endswith("0") for id in long))


def _rows(choice: Choice) -> list[dict[str, str]]:
    columns = choice.chosen
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*(c.cells for c in columns.values()), strict=True)]


def _facts(choice: Choice) -> TableFacts:
    chosen, found = choice.chosen, TableFacts(_date_order(choice))
    links = chosen.get("permalink")
    platforms = {link.platform for link in links.links if link} if links else set()
    if len(platforms) == 1:
        found = found._replace(platform=platforms.pop())
    elif (handles := chosen.get("screen_name")) and handles.matches(r".*\.bsky\.social", 0.3):
        found = found._replace(platform="bluesky")
    elif any("subreddit" in names.words(column.name) for column in choice.columns):
        found = found._replace(platform="reddit")
    elif not links and _is_numbered_by_channel(choice):
        found = found._replace(platform="telegram", ids_per_channel=True)
    if not links and (id := chosen.get("id")):
        exact, time = choice.id_times(), chosen.get("created_at")
        agreement = evidence.same_times(time, exact) if time else None
        if sum(map(bool, exact)) < MOST * len(id.filled) or (agreement is not None and agreement < 0.5):
            found = found._replace(ids_hold_times=False)
    rows = _rows(choice)
    written = sum(bool(posts.retweeted(row.get("text", ""))[0]) for row in rows)
    return found._replace(rt_is_retweet=written >= 3 and not any(map(any_table.is_marked_retweet, rows)))


def _is_numbered_by_channel(choice: Choice) -> bool:
    id, author = choice.chosen.get("id"), choice.chosen.get("screen_name") or choice.chosen.get("user_id")
    if not (id and author and id.matches(r"\d{1,7}")):
        return False
    user_id = choice.chosen.get("user_id")
    return "channel" in names.words(author.name) or bool(user_id and user_id.matches(any_table.TELEGRAM_CHANNEL))


def _date_order(choice: Choice) -> str | None:
    """As the ids prove it."""
    time = choice.chosen.get("created_at")
    if not time or not any(map(dates.order_of, time.filled)):
        return None
    exact = choice.id_times()
    proven = [each for each in ("day-first", "month-first") if (evidence.same_times(time, exact, each) or 0) >= MOST]
    return proven[0] if len(proven) == 1 else None


def remarks(choice: Choice, found: Layout) -> list[str]:
    chosen, said = choice.chosen, []
    if choice.by_values:
        pairs = ", ".join(f"{field} from {chosen[field].name}" for field in choice.by_values)
        said.append(f"Chosen by their values: {pairs}.")
    if choice.format is not any_table.POSTS:
        return said
    id, links, time = (chosen.get(field) for field in ("id", "permalink", "created_at"))
    if id and ("id" in found.rounded or any(map(ids.is_float, id.filled)) or _lost_digits(id, links)):
        instead = (
            f"the ids come from {links.name}"
            if links
            else "each such post has an id made from its author, time and text"
        )
        said.append(f"The column {id.name} was rounded and was not used: {instead}.")
    elif not id and not links:
        said.append("The posts have no ids, so each has one made from its author, time and text.")
    exact = choice.id_times() if found.facts.ids_hold_times else []
    if not time and any(exact):
        said.append("The times come from the posts' X ids.")
    elif time and "zone" not in chosen:
        offsets = Counter(ids.zone_offset(*pair) for pair in evidence.timed(time, exact, found.facts.date_order))
        if offsets and (offset := offsets.most_common(1)[0][0]):
            said.append(
                f"By the posts' ids, the times in {time.name} are at UTC{offset / 3.6e6:+g}. They were moved to UTC."
            )
    if found.facts.date_order and time and "either" in map(dates.order_of, time.filled):
        said.append(f"By the posts' ids, the dates are {found.facts.date_order}.")
    if found.facts.rt_is_retweet and chosen.keys() & {"is_retweet", "retweet_id"}:
        said.append("No column marks the posts that begin with RT @name, so they are retweets by their text.")
    if "name" in chosen and not chosen.keys() & {"user_id", "screen_name", "user", "permalink"}:
        said.append(
            f"{chosen['name'].name} holds display names, so the accounts have no handles, and no mention finds them."
        )
    if (
        "verified" in chosen
        and "paid" not in chosen
        and max(filter(None, exact), default=0) > row_accounts.MARKS_SOLD_FROM
    ):
        said.append(f"{chosen['verified'].name} is not used for posts since November 2022, as it may be the paid mark.")
    for kind in _KINDS[:2]:
        flag = chosen.get(f"is_{kind}")
        if (
            flag
            and not flag.matches("(?i)false|f|no|0", 1)
            and flag.filled
            and not chosen.keys() & {f"{kind}_id", f"{kind}_user_id", f"{kind}_screen_name"}
        ):
            said.append(f"{flag.name} marks each {kind}, but no column says of which post.")
    if "text" not in chosen:
        said.append("The posts have no text.")
    return said


def _lost_digits(id: Column, links: Column | None) -> bool:
    pairs = zip(id.ids, links.links, strict=True) if links else ()
    return any(link and cell != link.id and ids.is_rounding_of(cell, link.id) for cell, link in pairs)


def notable_columns(choice: Choice) -> dict[str, str]:
    used = [column.cells for column in choice.chosen.values()]
    return {
        column.name: why
        for column in choice.free()
        if column.filled and column.cells not in used and (why := _why_notable(choice, column))
    }


def _why_notable(choice: Choice, column: Column) -> str | None:
    chosen, said = choice.chosen, names.ideas(column.name)
    wanted = choice.named[column].keys()
    if wanted & chosen.keys() or wanted & choice.given.keys():
        return None
    if column in choice.refused and wanted & {"id", "created_at", "screen_name", "user_id", "text", "urls"}:
        return choice.refused[column]
    if choice.format is not any_table.POSTS or said & {"other", "thread", "user"}:
        return None
    for kind in _KINDS:
        if (
            kind in said
            and "count" not in said
            and not any(field.startswith((f"{kind}_id", f"is_{kind}")) for field in chosen)
        ):
            return None if column.is_flag and len(column.distinct) == 1 else f"it may tell of each {kind}"
    if (
        not column.is_full
        and not said & set(_KINDS)
        and column.mostly(lambda cell: permalink(cell) or ids.time_of(cell))
    ):
        return "it names other posts, perhaps those replied to, quoted or retweeted"
    if "created_at" not in chosen and not any(choice.id_times()) and column.is_time:
        return "it holds times, and the posts have none"
    if "text" not in chosen and column.is_prose:
        return "it holds words, and the posts have none"
    if "urls" not in chosen and "?" in said and column.matches(r"\W{0,3}https?://(?!\S{0,30}(twimg|twitter|x)\.com).*"):
        return "it holds links"
    return None
