"""The X personal archive. `parse/x_archive_files.py` gives each item its owner, and the long texts of its time."""

import re
from collections.abc import Iterator

from ingest.fields import entities, values
from ingest.readers import posts, v1
from ingest.readers.json_fields import Fields, Json
from ingest.records import Follow, Origin, Post, Profile, Record

NAME = "X archive"
_COMPARED = 100  # characters that are compared, to match a long text with its post


def matches(record: Json) -> bool:
    return "x_archive" in record and "item" in record


def read(record: Json, origin: Origin) -> Iterator[Record]:
    kind, fields = record["x_archive"].removesuffix("s"), Fields(record)
    item = record["item"].get(kind, record["item"])  # older archives have no wrapper
    owner = values.account(record.get("owner") or item["accountId"], "the owner")
    if kind == "account":
        yield Profile(
            owner,
            True,
            screen_name=values.handle(item.get("username"), "username"),
            name=values.text(item.get("accountDisplayName"), "accountDisplayName"),
            created_at=fields.time(item.get("createdAt"), "createdAt"),
        )
    elif kind == "profile":
        bio, location, website = (values.text(item["description"].get(k), k) for k in ("bio", "location", "website"))
        yield Profile(owner, True, description=bio, location=location or None, url=website or None)
    elif kind == "tweet":
        yield from _tweet(item, owner, record.get("notes") or [], fields)
    else:
        other = values.identifier(item.get("accountId"), "accountId")
        yield Follow(other, owner) if kind == "follower" else Follow(owner, other)
    yield from fields.dropped


def _tweet(tweet: Json, owner: str, notes: list[Json], fields: Fields) -> list[Record]:
    """An archive's post is API v1.1's, without its user and without the posts that it retweets or quotes."""
    text = values.text(tweet.get("full_text", tweet.get("text")), "full_text") or ""
    listed, retweeted = tweet.get("entities") or {}, posts.retweeted(text)[0]
    if note := next((note for note in notes if not retweeted and _continues(text, note["text"])), None):
        more = {
            "user_mentions": [{"screen_name": each["screenName"]} for each in note.get("mentions") or ()],
            "hashtags": note.get("hashtags") or [],
            "urls": [{"url": each["expandedUrl"]} for each in note.get("urls") or ()],
        }
        listed = {kind: [*(listed.get(kind) or ()), *items] for kind, items in more.items()}
        tweet = tweet | {"extended_tweet": {"full_text": note["text"], "entities": listed}}
    id = values.identifier(tweet.get("id_str") or tweet.get("id"), "id_str")
    quote = _quoted([each.get("expanded_url") or each["url"] for each in listed.get("urls") or ()], id)
    *others, post = v1.tweet(tweet | {"quoted_status": quote}, None, True, fields, owner)
    assert isinstance(post, Post)
    if edit := (tweet.get("edit_info") or {}).get("edit"):  # each version is in the archive, and the first has the time
        first = values.identifier(edit["initialTweetId"], "initialTweetId")
        post = post._replace(id=first, version=post.created_at, created_at=None)
    return [*others, post]


def _continues(text: str, long: str) -> bool:
    """A thread's posts share a time, so the words decide which of them a long text belongs to."""
    own, other = (
        re.sub(r"^(?:@\w+ )++|https://t\.co/\w+|[\s…]", "", posts.unescape(each))[:_COMPARED] for each in (text, long)
    )
    return bool(own) and other.startswith(own)


def _quoted(urls: list[str], id: str) -> Json | None:
    """The archive marks no quote, but X shows the last link to another post as one."""
    for url in reversed(urls):
        if (found := entities.status_link(url)) and not found["media"] and found["id"] != id:
            return {
                "id_str": found["id"],
                "user": found["handle"] not in (None, "i") and {"screen_name": found["handle"]},
            }
    return None
