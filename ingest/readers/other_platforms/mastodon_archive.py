"""ActivityPub, as in `outbox.json` and `actor.json` of Mastodon's archive. The ids are those of the API's reader."""

import re
from collections.abc import Iterator
from typing import Any

from ingest.fields import values
from ingest.fields.entities import Entities
from ingest.readers import platforms, posts
from ingest.readers.other_platforms import mastodon
from ingest.readers.other_platforms.times import moment
from ingest.readers.posts import NOTHING, Target
from ingest.records import Lenient, Origin, Profile, Record

NAME = "Mastodon archive"
_ACTOR = re.compile(r"https?://([^/]+)/(?:@|users/)([\w.-]+)")
_QUOTE_KEYS = ("quote", "quoteUri", "quoteUrl", "_misskey_quote")


def matches(record: dict[str, Any]) -> bool:
    if "actor" in record:
        return record.get("type") in ("Create", "Announce") and "object" in record
    return "preferredUsername" in record and "inbox" in record


def read(record: dict[str, Any], origin: Origin) -> Iterator[Record]:
    optional = Lenient()
    found = list(_activity(record, optional)) if "actor" in record else [_actor(record, optional)]
    return platforms.on_platform("mastodon", [*found, *optional.dropped])


def _account(address: Any, field: str) -> Profile:
    """The account at an address, or at the start of a status's address."""
    usual = _ACTOR.match(values.text(address, field) or "")
    handle = values.handle(f"{usual[2]}@{usual[1].lower()}", field) if usual else None
    return Profile(mastodon.account_id({"url": usual[0] if usual else address}, field), False, screen_name=handle)


def _actor(actor: dict[str, Any], optional: Lenient) -> Profile:
    return _account(actor.get("url") or actor["id"], "url")._replace(
        has_profile=True,
        name=values.text(actor.get("name"), "name"),
        description=mastodon.words(actor.get("summary"), "summary")[0],
        created_at=optional(moment, actor.get("published"), "published"),
        protected=optional(values.flag, actor.get("manuallyApprovesFollowers"), "manuallyApprovesFollowers"),
        automated={"Person": False, "Service": True, "Application": True}.get(actor.get("type", "")),
    )


def _status(status: Any, field: str) -> Target:
    """A status, given as an object or as its address. Newer servers name the author only in its `url`."""
    if not status:
        return NOTHING
    uri, url = (status["id"], status.get("url")) if isinstance(status, dict) else (status, None)
    if usual := _ACTOR.match(str(url)) or _ACTOR.match(uri):
        return mastodon.at_address(uri, usual[2], _account(usual[0], field).id)
    number = re.search(r"/users/([^/]+)/", uri)
    return mastodon.at_address(uri, number[1] if number else "~", None)


def _activity(activity: dict[str, Any], optional: Lenient) -> Iterator[Record]:
    is_boost = activity["type"] == "Announce"
    note = activity["object"] if isinstance(activity["object"], dict) or not is_boost else {}
    post = _status(activity if is_boost else note, "id")
    author = _account(
        note["url"] if not is_boost and _ACTOR.match(str(note.get("url"))) else activity["actor"], "actor"
    )
    time = optional(moment, activity.get("published") or note.get("published"), "published")
    yield author._replace(observed_at=time)
    tags = note.get("tag") or ()
    mentioned = [each["href"] for each in tags if each.get("type") == "Mention"]
    accounts = [found for each in mentioned if (found := optional(_account, each, "a mention"))]
    quoted = next(filter(None, map(note.get, _QUOTE_KEYS)), None)
    text, links = mastodon.words(note.get("content"), "content")
    yield from posts.post(
        str(post.id),
        author.id,
        "\n\n".join(filter(None, (note.get("summary"), text))),
        collected=True,
        listed=Entities(
            [(each.id, each.screen_name) for each in accounts],
            [each["name"].removeprefix("#") for each in tags if each.get("type") == "Hashtag"],
            [url for url in links if url != quoted and url not in mentioned],
        ),
        observed_at=time,
        created_at=time,
        lang=next(iter(note.get("contentMap") or ()), None),
        reply=optional(_status, note.get("inReplyTo"), "inReplyTo") or NOTHING,
        quote=optional(_status, quoted, "quote") or NOTHING,
        retweet=_status(activity["object"], "object") if is_boost else NOTHING,
        version=optional(moment, note.get("updated"), "updated"),
    )
