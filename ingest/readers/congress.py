"""Alex Litel's congresstweets archive, where retweets, quotes and replies show only in the text and the link."""

import re
from collections.abc import Iterator
from typing import Any

from ingest.fields import entities
from ingest.fields.ids import time_of
from ingest.fields.values import by_handle, text
from ingest.readers import posts
from ingest.readers.json_fields import Fields
from ingest.readers.posts import NOTHING, Target
from ingest.records import BadRecord, Origin, Profile, Record

NAME = "congresstweets"
_QUOTE = re.compile(r" QT @([A-Za-z0-9_]{1,20})(?: |$)")
_KEYS = {"id", "screen_name", "user_id", "time", "link", "text", "source"}


def matches(record: dict[str, Any]) -> bool:
    if not ("link" in record and "time" in record and record.keys() <= _KEYS):
        return False
    # The archive's links are of a form of its own. A record that has lost its link must have all other fields.
    return "/statuses/" in str(record["link"]) or (len(record) == len(_KEYS) and not record["link"])


def read(record: dict[str, Any], origin: Origin) -> Iterator[Record]:
    fields = Fields(record)
    yield from _read(record, fields)
    yield from fields.dropped


def _read(record: dict[str, Any], fields: Fields) -> Iterator[Record]:
    if "text" not in record:
        raise BadRecord("text is missing")
    words = text(record["text"], "text") or ""
    name = fields.handle(record.get("screen_name"), "screen_name")
    author = fields.account_id(record.get("user_id"), "user_id", name)
    id = fields.post_id(record.get("id"), "id", record["time"], words, author)
    time, _ = fields.dated(id, record["time"])
    yield Profile(author, False, time, name)

    source = fields.text(record.get("source"), "source")
    own: dict[str, Any] = {"collected": True, "observed_at": time, "created_at": time, "source": source}
    link = entities.status_link(fields.text(record["link"], "link") or "")
    retweeted, original = posts.retweeted(words)
    # Someone who types "RT @name" has written a tweet of their own, and the link is then to that.
    if not retweeted or (link and link["id"] == id):
        yield from _written(id, author, words, own)
        return
    if link:
        details = {"collected": False, "observed_at": time, "created_at": time_of(link["id"])}
        yield from _written(link["id"], retweeted, original, details)
    target = Target(link["id"] if link else None, retweeted)
    yield from posts.post(id, author, _QUOTE.split(words, maxsplit=1)[0], retweet=target, **own)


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
                created_at=time_of(quote.id),
                reply=posts.replied_to(quoted_words),
            )
    yield from posts.post(id, author, words, listed=listed, reply=posts.replied_to(words), quote=quote, **details)
