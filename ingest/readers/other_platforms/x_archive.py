"""The X personal archive. `parse/x_archive_files.py` gives each item its owner, and the long texts of its time."""

import re
from collections.abc import Iterator
from typing import Any

from ingest.fields import entities, values
from ingest.fields.entities import Entities
from ingest.readers import posts
from ingest.readers.posts import NOTHING, Target
from ingest.records import Follow, Lenient, Origin, Profile, Record

NAME = "X archive"
_COMPARED = 100  # characters that are compared, to match a long text with its post


def matches(record: dict[str, Any]) -> bool:
    return "x_archive" in record and "item" in record


def read(record: dict[str, Any], origin: Origin) -> Iterator[Record]:
    kind, optional = record["x_archive"].removesuffix("s"), Lenient()
    item = record["item"].get(kind, record["item"])  # older archives have no wrapper
    owner = values.account(record.get("owner") or item["accountId"], "the owner")
    if kind == "account":
        yield Profile(
            owner,
            True,
            screen_name=values.handle(item.get("username"), "username"),
            name=values.text(item.get("accountDisplayName"), "accountDisplayName"),
            created_at=optional(values.moment, item.get("createdAt"), "createdAt"),
        )
    elif kind == "profile":
        bio, location, website = (values.text(item["description"].get(k), k) for k in ("bio", "location", "website"))
        yield Profile(owner, True, description=bio, location=location or None, url=website or None)
    elif kind == "tweet":
        yield from _tweet(item, owner, record.get("notes") or [], optional)
    else:
        other = values.identifier(item.get("accountId"), "accountId")
        yield Follow(other, owner) if kind == "follower" else Follow(owner, other)
    yield from optional.dropped


def _id(value: Any, field: str) -> str | None:
    return None if value in ("-1", -1) else values.optional_identifier(value, field)


def _tweet(tweet: dict[str, Any], owner: str, notes: list[dict[str, Any]], optional: Lenient) -> Iterator[Record]:
    get = tweet.get
    id = values.identifier(get("id_str") or get("id"), "id_str")
    text = values.text(get("full_text", get("text")), "full_text") or ""
    given = get("entities") or {}
    listed = Entities(
        [
            (optional(_id, each.get("id_str"), "a mention's id"), values.handle(each.get("screen_name"), "a mention"))
            for each in given.get("user_mentions") or ()
        ],
        [each["text"] for each in given.get("hashtags") or ()],
        [each.get("expanded_url") or each["url"] for each in given.get("urls") or ()],
    )
    ids = {values.by_handle(name): account for account, name in listed.mentions if account}
    retweeted = posts.retweeted(text)[0]
    if whole := next(filter(None, (_whole_text(text, note["text"]) for note in notes if not retweeted)), None):
        text, note = whole, next(note for note in notes if whole.endswith(note["text"]))
        names = (values.handle(each["screenName"], "a mention") for each in note.get("mentions") or ())
        listed.mentions.extend((None, name) for name in names if values.by_handle(name) not in ids)
        listed.hashtags.extend(each["text"] for each in note.get("hashtags") or ())
        listed.urls.extend(each["expandedUrl"] for each in note.get("urls") or ())

    replied = optional(_id, get("in_reply_to_user_id_str"), "in_reply_to_user_id_str")
    replied_name = values.handle(get("in_reply_to_screen_name"), "in_reply_to_screen_name")
    if replied and replied_name:
        yield Profile(replied, False, screen_name=replied_name)
    created_at = optional(values.moment, get("created_at"), "created_at")
    version = None
    if edit := (get("edit_info") or {}).get("edit"):  # each version is in the archive, and the first has the time
        id = values.identifier(edit["initialTweetId"], "initialTweetId")
        version, created_at = created_at, None
    retweets, likes = (optional(values.count, get(key), key) for key in ("retweet_count", "favorite_count"))
    yield from posts.post(
        id,
        owner,
        text,
        collected=True,
        listed=listed if "entities" in tweet else None,
        created_at=created_at,
        lang=values.text(get("lang"), "lang"),
        source=values.text(get("source"), "source"),
        counts=(retweets, likes, None, None),
        reply=Target(
            optional(_id, get("in_reply_to_status_id_str"), "in_reply_to_status_id_str"),
            replied or values.by_handle(replied_name),
        ),
        quote=_quoted(listed.urls, id),
        retweet=Target(None, ids.get(retweeted, retweeted)),
        version=version,
    )


def _whole_text(text: str, long: str) -> str | None:
    """The post's whole text, if `long` continues `text`. A thread's posts share a time, so the words decide.

    A reply's leading mentions are only in the post itself.
    """
    mentions = re.findall(r"^(?:@\w+ )*+", text)[0]
    own, other = (
        re.sub(r"^(?:@\w+ )++|https://t\.co/\w+|[\s…]", "", posts.unescape(each))[:_COMPARED] for each in (text, long)
    )
    if not own or not other.startswith(own):
        return None
    return mentions.removesuffix(re.findall(r"^(?:@\w+ )*+", long)[0]) + long


def _quoted(urls: list[str], id: str) -> Target:
    """The archive marks no quote, but X shows the last link to another post as one."""
    for url in reversed(urls):
        if (found := entities.status_link(url)) and not found["media"] and found["id"] != id:
            author = None if found["handle"] == "i" else values.handle(found["handle"], "a link")
            return Target(values.identifier(found["id"], "a link"), values.by_handle(author))
    return NOTHING
