"""Alex Litel's congresstweets archive, where retweets, quotes and replies show only in the text and the link."""

import re
from collections.abc import Iterator
from typing import Any

from ingest.fields import entities
from ingest.fields.values import by_handle, handle, identifier, moment, text
from ingest.readers import posts
from ingest.readers.posts import NOTHING, Target
from ingest.records import BadRecord, Origin, Profile, Record

NAME = "congresstweets"
_QUOTE = re.compile(r" QT @([A-Za-z0-9_]{1,20})(?: |$)")


def matches(record: dict[str, Any]) -> bool:
    return "user_id" in record and "time" in record and "link" in record


def read(record: dict[str, Any], origin: Origin) -> Iterator[Record]:
    id = identifier(record.get("id"), "id")
    author = identifier(record["user_id"], "user_id")
    time = moment(record["time"], "time")
    words = text(record.get("text"), "text")
    if words is None:
        raise BadRecord("text is missing")
    yield Profile(author, False, time, handle(record.get("screen_name"), "screen_name"))

    own = {"collected": True, "observed_at": time, "created_at": time, "source": text(record.get("source"), "source")}
    link = entities.status_link(text(record["link"], "link") or "")
    retweeted, original = posts.retweeted(words)
    # Someone who types "RT @name" has written a tweet of their own, and the link is then to that.
    if not retweeted or (link and link["id"] == id):
        yield from _written(id, author, words, own)
        return
    if link:
        yield from _written(link["id"], retweeted, original, {"collected": False, "observed_at": time})
    yield from _copied(id, author, words, Target(link["id"] if link else None, retweeted), own)


def _copied(id: str, author: str, words: str, original: Target, details: dict[str, Any]) -> list[Record]:
    return posts.post(id, author, _QUOTE.split(words, maxsplit=1)[0], retweet=original, **details)


def _written(id: str, author: str, words: str, details: dict[str, Any]) -> Iterator[Record]:
    """A tweet that is no retweet. What follows ` QT @name` is the quoted account's text, not the author's."""
    words, *quoted = _QUOTE.split(words, maxsplit=1)
    listed = entities.from_text(posts.unescape(words))
    quote = NOTHING
    if quoted:
        name, quoted_words = quoted
        links = [link for url in listed.urls if (link := entities.status_link(url))]
        # The permalink is the last link to a tweet of that account.
        ids = [link["id"] for link in links if (link["handle"] or name).lower() == name.lower() and link["id"] != id]
        quote = Target(ids[-1] if ids else None, by_handle(name))
        if quote.id:
            yield from posts.post(
                quote.id,
                quote.author,
                quoted_words,
                collected=False,
                observed_at=details["observed_at"],
                reply=posts.replied_to(quoted_words),
            )
    yield from posts.post(id, author, words, listed=listed, reply=posts.replied_to(words), quote=quote, **details)
