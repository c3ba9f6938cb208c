"""Whether a column's values could be a field, and what the file's other columns say of that."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from ingest.columns.samples import MOST, Column, reads, time_in
from ingest.fields import dates, ids, languages, values
from ingest.fields.permalinks import permalink, platform_named
from ingest.readers.any_table import kind_named

_LINKS = r"(?:\[|c\()?[\s'\"{]*.{0,400}?(?:https?://|www\.).*"


def is_id(cell: str) -> bool:
    return ids.is_float(cell) or reads(values.identifier, ids.unwrapped(cell))


def _are_ids(column: Column) -> bool:
    return column.mostly(is_id) and not column.matches(r"(?i)true|false|yes|no|[tf]|https?:.*")


def _are_post_ids(column: Column) -> bool:
    return column.mostly(permalink) or (_are_ids(column) and not column.matches("did:.*"))


def _are_counts(column: Column) -> bool:
    return column.mostly(lambda cell: reads(values.count, cell), 0.5)


def _are_words(column: Column) -> bool:
    return not column.matches(r"[\d.,eE+-]+|(?i:true|false)|\[\{.*") and not column.is_time


_SHAPES: dict[str, Callable[[Column], bool]] = {
    "id": _are_post_ids,
    "user_id": lambda column: _are_ids(column) and not column.mostly(permalink),
    "permalink": lambda column: column.mostly(permalink, 0.5),
    "screen_name": lambda column: column.is_handle,
    "name": lambda column: _are_words(column) and not column.matches("https?://.*"),
    "text": _are_words,
    "time": lambda column: column.mostly(dates.CLOCK.fullmatch),
    "zone": lambda column: column.mostly(dates.zone_named),
    "lang": lambda column: column.mostly(languages.code, 0.5),
    "source": _are_words,
    "platform": lambda column: column.mostly(platform_named, 0.6),
    "kind": lambda column: column.mostly(kind_named, 0.01) and len(column.distinct) < 20,
    "urls": lambda column: column.matches(_LINKS, 0.5) or column.matches(r"[\[\"']*[\w-]+\.[a-z]{2,}\S*.*", 0.5),
    "url": lambda column: (
        column.matches(r"\S+\.\S+") and not column.matches(r"https?://(www\.)?(twitter\.com|x\.com|bsky\.app)/.*")
    ),
    "hashtags": lambda column: not column.matches(r"[\d.]+|(?i:true|false)"),
    "mentions": lambda column: not column.matches(r"\d\d?(\.0)?|(?i:true|false)"),
    "users": lambda column: column.matches(r"\[.*"),
    "references": lambda column: column.matches(r"\[.*"),
    **dict.fromkeys(("verified", "protected", "promoted"), lambda column: column.is_flag),
}


def could_be(field: str, column: Column) -> bool:
    """By its own values. An empty column could be anything but the platform, which every post has."""
    if not column.filled:
        return field != "platform"
    if field.endswith("_count"):
        return _are_counts(column)
    if field.endswith("_at"):
        return column.is_time
    if field.startswith("is_"):
        return column.is_flag
    shape = _SHAPES.get(re.sub("^(reply|quote|retweet|thread)_", "", field.replace("reposter_id", "user_id")))
    return shape(column) if shape else True


def _share(outcomes: Iterable[bool]) -> float | None:
    counted = Counter(outcomes)
    return counted[True] / counted.total() if counted else None


def same_ids(column: Column, links: Column) -> float | None:
    """The share of rows in which a column has the permalink's id, perhaps rounded. None if no row has both."""
    return _share(
        link.id == id or link.id.endswith((f"/{id}", f"_{id}")) or ids.is_rounding_of(id, link.id)
        for id, link in zip(column.ids, links.links, strict=True)
        if id and link
    )


def same_handles(column: Column, links: Column) -> float | None:
    return _share(
        cell.removeprefix("@").lower() in (link.handle.lower(), link.handle.lower().partition("@")[0])
        for cell, link in zip(column.cells, links.links, strict=True)
        if cell and link and link.handle and link.platform in ("x", "bluesky", "mastodon", "tiktok", "threads")
    )


def id_times(id: Column | None, links: Column | None) -> list[int | None]:
    """Each row's time, if its id is X's."""
    if links:
        return [ids.time_of(link.id) if link and link.platform == "x" else None for link in links.links]
    return [ids.time_of(ids.nearly(each) or each) for each in id.ids] if id else []


def timed(column: Column, exact: list[int | None], order: str | None) -> list[tuple[int, int]]:
    """The time that the column states and the one in the id, for the rows that have both."""
    stated = ((time_in(cell, order), time) for cell, time in zip(column.cells, exact, strict=False) if cell and time)
    return [(said, time) for said, time in stated if said is not None and time]


def same_times(column: Column, exact: list[int | None], order: str | None = None) -> float | None:
    """The share of rows whose time is the id's, in some zone. Without an `order` of dates, by the better one."""
    if not order and any(map(dates.order_of, column.filled)):
        shares = [same_times(column, exact, each) for each in ("day-first", "month-first")]
        return max((share for share in shares if share is not None), default=None)
    return _share(ids.zone_offset(*pair) is not None for pair in timed(column, exact, order))


def varies_within(column: Column, key: Column) -> bool | None:
    """Whether rows with the same `key` mostly differ in `column`. None if no key comes twice."""
    groups = defaultdict(list)
    for cell, each in zip(column.cells, key.cells, strict=True):
        if cell and each:
            groups[each].append(cell)
    share = _share(len(set(cells)) > 1 for cells in groups.values() if len(cells) > 1)
    return None if share is None else share > 0.5


def are_mentioned(column: Column, text: Column | None) -> bool:
    """Whether the posts name some of these values as accounts."""
    named = set(re.findall(r"@(\w+)", " ".join(text.filled).lower())) if text else set()
    return len(named & {cell.lower() for cell in column.distinct}) >= max(1, min(len(column.distinct) / 50, 3))


def goes_with(column: Column, text: Column, start: str) -> bool:
    """Whether a column is filled in the rows whose text has that `start`, and in few others."""
    rows = Counter((bool(cell), words.startswith(start)) for cell, words in zip(column.cells, text.cells, strict=True))
    return rows[True, True] >= max(2, 0.9 * len(column.filled), rows[False, True])


def is_heading(text: Column, links: Column) -> bool:
    """Whether it is the lines above a post on the page, with its author's handle, which scrapers copy."""
    pairs = zip(text.cells, links.links, strict=True)
    return (_share(f"\n@{link.handle}\n" in cell for cell, link in pairs if link) or 0) >= MOST


def look_like_handles(column: Column) -> bool:
    """Unlike the words of a category, or serial numbers, or hashes."""
    return (
        column.is_handle
        and len(column.distinct) >= max(2, min(len(column.filled) / 10, 20))
        and column.matches(r".*(?:[\d_]|[a-z][A-Z]|\.bsky\.).*", 0.3)
        and not column.matches(r"[A-Za-z]{0,8}[_-]?\d+|[\da-f-]{8,}|[A-Z_]+", MOST)
        and (len(column.distinct) < 10 or len(set(map(len, column.distinct))) > 2)
    )
