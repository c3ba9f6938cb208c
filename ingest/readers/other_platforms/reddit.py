"""Reddit's submissions and comments, as its API gives them and as Pushshift and Arctic Shift keep them.

An account is its name, which never changes. A submission is `t3_x`, and a comment under it `t3_x/t1_y`.
"""

import html
import re
from collections.abc import Iterator
from typing import Any

from numpy import base_repr

from ingest.fields import entities, values
from ingest.fields.entities import Entities
from ingest.readers import platforms, posts
from ingest.readers.json_fields import Fields, Json, each
from ingest.readers.posts import NOTHING, Target
from ingest.records import BadRecord, Origin, PassedOver, Profile, Record

NAME = "Reddit"
_SIGNS = ("subreddit", "subreddit_id", "link_id", "parent_id", "selftext")
_GONE = re.compile(r"\s*\[ ?(deleted|removed)( by [^\n]{1,200})?\]\s*", re.IGNORECASE)
_MENTION = re.compile(r"(?<![\w/])/?u/([\w-]{3,20})(?![\w-])", re.ASCII)
_CHARACTER = re.compile(r"&#?\w{1,10};")  # html.unescape alone would also change a link's `&copy=1`
_PICTURE = re.compile(r"!\[(?:gif|img|video)\]\([^\s()]{0,200}\)|\u200b")
_MARKDOWN_LINK = re.compile(r"\[[^\[\]]*+\]\( ?((?:\\.|[^\s()]|\([^\s()]*+\)){1,2000}+)\)?")
_ESCAPE = re.compile(r"\\([^\w\s]|_)")
_MARKS = re.compile(r"\*(?!\w)|~~|>!|!<|[|`]")  # bold, struck out, spoilers, tables and code
_BARE_LINK = re.compile(r"(?<![\w/.@-])(?=www\.[\w-]+\.\w)")
_MEDIA = re.compile(r"https?://(?:(?:i|v|preview)\.redd\.it|(?:www\.)?reddit\.com/(?:gallery|poll))/")
_THREAD = re.compile(r"/comments/([a-z0-9]+)")


def matches(record: Any) -> bool:
    if "kind" in record and type(record.get("data")) is dict:
        return record["kind"] in ("Listing", "t1", "t3", "more")
    has_words = "title" in record or "body" in record
    return (
        "created_utc" in record
        and "id" in record
        and "author" in record
        and has_words
        and any(sign in record for sign in _SIGNS)
    )


def read(record: Json, origin: Origin) -> Iterator[Record]:
    fields = Fields(record)
    return platforms.on_platform("reddit", [*_thing(record, fields), *fields.dropped])


def _thing(record: Json, fields: Fields) -> Iterator[Record]:
    """The API wraps each post as `{kind, data}`, and keeps a comment's replies inside it."""
    kind, data = (record["kind"], record["data"]) if "kind" in record and "data" in record else ("t3", record)
    if kind == "Listing":
        yield from each(lambda child: _thing(child, fields), data["children"], "children")
    elif kind not in ("t1", "t3"):
        yield PassedOver("comments that were not unfolded, and other items of listings")
    else:
        yield from _post(data, fields, collected=True)
        if type(data.get("replies")) is dict:
            yield from _thing(data["replies"], fields)


def words(markdown: str | None) -> str:
    """A title or body without Reddit's notices of removal, its escaped characters and its inline pictures."""
    if not markdown or _GONE.fullmatch(markdown):
        return ""
    text = _CHARACTER.sub(lambda found: html.unescape(found[0]), posts.unescape(markdown))
    return re.sub(r"\n{3,}", "\n\n", _PICTURE.sub("", text.replace("\xa0", " "))).strip()


def _without_markdown(text: str) -> str:
    """The text as links and mentions are searched for in it."""
    return _BARE_LINK.sub("http://", _ESCAPE.sub(r"\1", _MARKS.sub(" ", _MARKDOWN_LINK.sub(r" \1 ", text))))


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


def _author(record: Json) -> str | None:
    name = values.handle(record.get("author"), "author")
    if name and not _GONE.fullmatch(name) and not re.fullmatch(r"[\w.-]+", name):
        raise BadRecord(f"author is {name!r:.60}, not a name on Reddit")
    return None if not name or _GONE.fullmatch(name) else name


def _thread(record: Json, fields: Fields) -> str | None:
    in_link = _THREAD.search(str(record.get("permalink")))
    parent = str(record.get("parent_id"))
    given = record.get("link_id") or (in_link and in_link[1]) or (parent if parent.startswith("t3_") else None)
    return fields(_full_name, given, "link_id", "t3_")


def _post(record: Json, fields: Fields, collected: bool) -> Iterator[Record]:
    get = record.get
    # A table of both kinds has both columns, and a comment's row may repeat its submission's title.
    is_comment = bool(get("parent_id") or get("link_id")) or not (get("title") or str(get("id")).startswith("t3_"))
    if not (id := _full_name(get("id"), "id", "t1_" if is_comment else "t3_")):
        raise BadRecord("id is missing")
    reply, original, link = NOTHING, NOTHING, ""
    if is_comment:
        thread = _thread(record, fields)
        under = f"{thread}/" if thread else ""
        given = thread if thread == f"t3_{get('parent_id')}" else _in_base_36(get("parent_id"))
        parent = fields(_full_name, given, "parent_id", "t1_") or thread
        id, reply = under + id, Target(parent and (under + parent if parent.startswith("t1_") else parent))
    else:
        original = Target(fields(_full_name, get("crosspost_parent"), "crosspost_parent", "t3_"))
        for inner in get("crosspost_parent_list") or ():
            yield from _post(inner, fields, collected=False)
        link = posts.unescape(values.text(get("url"), "url") or "")
        if f"/comments/{id[3:]}/" in f"{link}/":  # a post without a link gives its own address
            link = ""
    keys = ("body",) if is_comment else ("title", "selftext" if get("selftext") else "body")
    text = "\n\n".join(filter(None, (words(values.text(get(key), key)) for key in keys)))
    plain = _without_markdown(text)
    links = [url for url in (link, *entities.from_text(plain).urls) if url.startswith("http") and not _MEDIA.match(url)]
    time = fields.time(get("created_utc"), "created_utc")
    if name := _author(record):
        joined = fields.time(get("author_created_utc"), "author_created_utc")
        yield Profile(name.lower(), False, time, name, created_at=joined)
    score = None if str(get("score")).startswith("-") else fields.count(get("score"), "score")
    crossposts, comments = (fields.count(get(key), key) for key in ("num_crossposts", "num_comments"))
    yield from posts.post(
        id,
        name and name.lower(),
        text.replace("&", "&amp;"),
        collected=collected,
        listed=Entities([(None, name) for name in _MENTION.findall(plain)], [], links),  # a # begins a heading here
        observed_at=time,
        created_at=time,
        counts=(crossposts, score, comments, None),
        reply=reply,
        retweet=original,
    )
