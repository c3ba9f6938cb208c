"""Reddit's submissions and comments, as Pushshift and Arctic Shift keep them, in JSON or as a table.

An account is its name, which never changes. A submission is `t3_x`, and a comment under it `t3_x/t1_y`.
"""

import re
from collections.abc import Iterator
from typing import Any

from numpy import base_repr

from ingest.fields import entities, values
from ingest.fields.entities import Entities
from ingest.readers import layouts, platforms, posts
from ingest.readers.other_platforms.times import moment
from ingest.readers.posts import NOTHING, Target
from ingest.records import BadRecord, Lenient, Origin, Profile, Record

NAME = "Reddit"
_SIGNS = ("subreddit", "subreddit_id", "link_id", "parent_id", "selftext")
_GONE = re.compile(r"\s*\[ ?(deleted|removed)( by [^\]]{1,40})?\]\s*", re.IGNORECASE)
_MENTION = re.compile(r"(?<![\w/])/?u/([\w-]{3,20})(?![\w-])", re.ASCII)
_MARKDOWN_LINK = re.compile(r"\[[^\[\]]*+\]\(((?:[^\s()]|\([^\s()]*+\)){1,2000}+)\)?")
_MEDIA = re.compile(r"https?://(?:(?:i|v|preview)\.redd\.it|(?:www\.)?reddit\.com/(?:gallery|poll))/")
_THREAD = re.compile(r"/comments/([a-z0-9]+)")


def matches(record: Any) -> bool:
    return (
        "created_utc" in record
        and "id" in record
        and "author" in record
        and ("title" in record or "body" in record)
        and any(sign in record for sign in _SIGNS)
    )


def read(record: dict[str, Any], origin: Origin) -> Iterator[Record]:
    optional = Lenient()
    return platforms.on_platform("reddit", [*_post(record, optional, collected=True), *optional.dropped])


def _full_name(value: Any, field: str, kind: str) -> str | None:
    """Reddit's own form of an id, such as `t3_x`."""
    if value is None or value == "":
        return None
    if not (found := re.fullmatch(r"(t[13]_)?([a-z0-9]{1,13})", str(value))):
        raise BadRecord(f"{field} is {value!r:.60}, not an id of Reddit's")
    return (found[1] or kind) + found[2]


def _in_base_36(value: Any) -> Any:
    """For a time, Pushshift gave a comment's parent as a number."""
    found = re.fullmatch(r"([0-9]{1,20})(\.0)?", str(value))
    return base_repr(int(found[1]), 36).lower() if found else value


def _author(record: dict[str, Any]) -> str | None:
    name = values.handle(record.get("author"), "author")
    if name and not _GONE.fullmatch(name) and not re.fullmatch(r"[\w.-]+", name):
        raise BadRecord(f"author is {name!r:.60}, not a name on Reddit")
    return None if not name or _GONE.fullmatch(name) else name


def _thread(record: dict[str, Any], optional: Lenient) -> str | None:
    in_link = _THREAD.search(str(record.get("permalink")))
    parent = str(record.get("parent_id"))
    given = record.get("link_id") or (in_link and in_link[1]) or (parent if parent.startswith("t3_") else None)
    return optional(_full_name, given, "link_id", "t3_")


def _post(record: dict[str, Any], optional: Lenient, collected: bool) -> Iterator[Record]:
    get = record.get
    # A table of both kinds has both columns, and a comment's row may repeat its submission's title.
    is_comment = bool(get("parent_id") or get("link_id")) or not get("title")
    if not (id := _full_name(get("id"), "id", "t1_" if is_comment else "t3_")):
        raise BadRecord("id is missing")
    reply, original, link = NOTHING, NOTHING, ""
    if is_comment:
        thread = _thread(record, optional)
        under = f"{thread}/" if thread else ""
        parent = optional(_full_name, _in_base_36(get("parent_id")), "parent_id", "t1_") or thread
        id, reply = under + id, Target(parent and (under + parent if parent.startswith("t1_") else parent))
    else:
        original = Target(optional(_full_name, get("crosspost_parent"), "crosspost_parent", "t3_"))
        for inner in get("crosspost_parent_list") or ():
            yield from _post(inner, optional, collected=False)
        link = posts.unescape(values.text(get("url"), "url") or "")
        if f"/comments/{id[3:]}/" in f"{link}/":  # a post without a link gives its own address
            link = ""
    fields = ("body",) if is_comment else ("title", "selftext" if get("selftext") else "body")
    parts = (values.text(get(field), field) for field in fields)
    text = "\n\n".join(part for part in parts if part and not _GONE.fullmatch(part))
    plain = _MARKDOWN_LINK.sub(r" \1 ", posts.unescape(text)).replace("\\_", "_")
    links = [url for url in (link, *entities.from_text(plain).urls) if url.startswith("http") and not _MEDIA.match(url)]
    time = optional(moment, get("created_utc"), "created_utc")
    if name := _author(record):
        joined = optional(moment, get("author_created_utc"), "author_created_utc")
        yield Profile(name.lower(), False, time, name, created_at=joined)
    score = None if str(get("score")).startswith("-") else optional(values.count, get("score"), "score")
    crossposts, comments = (optional(values.count, get(key), key) for key in ("num_crossposts", "num_comments"))
    yield from posts.post(
        id,
        name and name.lower(),
        text,
        collected=collected,
        listed=Entities([(None, each) for each in _MENTION.findall(plain)], [], links),  # a # begins a heading here
        observed_at=time,
        created_at=time,
        counts=(crossposts, score, comments, None),
        reply=reply,
        retweet=original,
    )


def _row(fields: dict[str, str], origin: Origin) -> Iterator[Record]:
    return read({field: cell for field, cell in fields.items() if cell not in values.EMPTY_CELLS}, origin)


_COLUMNS = ("id", "author", "created_utc", "title", "body", "url", "permalink", "crosspost_parent", "score", *_SIGNS)
TABLE = layouts.Format(
    NAME,
    layouts.columns(**dict.fromkeys((*_COLUMNS, "num_comments", "num_crossposts"), "")),
    lambda fields, origin: matches(fields),
    _row,
    times=("created_utc",),
    texts=("title", "selftext", "body"),
)
