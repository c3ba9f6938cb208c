"""ActivityPub, as servers give it and as Mastodon's archive holds it. The ids are those of the API's reader."""

import re
from collections.abc import Iterator
from typing import Any

from ingest.fields import values
from ingest.fields.entities import Entities
from ingest.readers import platforms, posts
from ingest.readers.json_fields import Fields, Json, each
from ingest.readers.other_platforms import mastodon
from ingest.readers.other_platforms.mastodon import ACTOR
from ingest.readers.posts import NOTHING, Target
from ingest.records import Follow, Origin, PassedOver, Profile, Record

NAME = "ActivityPub"
_QUOTE_KEYS = ("quote", "quoteUri", "quoteUrl", "_misskey_quote")
_POSTS = ("Note", "Question", "Article", "Page")
# Since version 4.5, Mastodon's addresses have a number for a new account's name. A post shows both.
_NUMBERED = re.compile(r"https://([\w.-]+)/ap/users/\d+")
_NAMED = re.compile(
    rf'/@(?P<author>[\w.-]+)/\d+",\s*"attributedTo":\s*"(?P<by>{_NUMBERED.pattern})"'
    rf'|"href":\s*"(?P<of>{_NUMBERED.pattern})",\s*"name":\s*"@(?P<mentioned>[\w.-]+)'
)


def with_names(items: list[tuple[int, str]], names: dict[str, str]) -> list[tuple[int, str]]:
    """An outbox's items, with names for the numbered accounts. `names` collects those that the outbox has shown."""
    for found in (found for _, raw in items if "/ap/users/" in raw for found in _NAMED.finditer(raw)):
        names[found["by"] or found["of"]] = found["author"] or found["mentioned"]

    def named(found: re.Match[str]) -> str:
        return f"https://{found[1]}/users/{names[found[0]]}" if found[0] in names else found[0]

    return [(line, _NUMBERED.sub(named, raw)) for line, raw in items]


def matches(record: Json) -> bool:
    if "type" not in record:
        return "preferredUsername" in record and "inbox" in record
    if "@context" in record and "w3.org/ns/activitystreams" in str(record["@context"]):
        return True
    is_activity = "object" in record and str(record.get("actor")).startswith("http")
    return is_activity or "attributedTo" in record or "orderedItems" in record or "preferredUsername" in record


def read(record: Json, origin: Origin) -> Iterator[Record]:
    fields = Fields(record)
    return platforms.on_platform("mastodon", [*_object(record, fields), *fields.dropped])


def _object(record: Any, fields: Fields) -> Iterator[Record]:
    get = record.get if isinstance(record, dict) else {}.get  # a collection may list bare addresses
    kind, inner = get("type"), get("object")
    if kind in _POSTS:
        yield from _activity({"type": "Create", "actor": record["attributedTo"], "object": record}, fields)
    elif kind == "Announce" or (kind in ("Create", "Update") and type(inner) is dict and inner["type"] in _POSTS):
        yield from _activity(record, fields)
    elif kind == "Follow":
        yield Follow(_account(record["actor"], "actor").id, _account(inner, "object").id)
    elif get("preferredUsername"):
        yield _actor(record, fields)
    elif items := get("orderedItems") or get("items") or (type(get("first")) is dict and [record["first"]]):
        yield from each(lambda item: _object(item, fields), items, "items")
    else:
        yield PassedOver("likes, bare addresses and other activities")


def _account(address: Any, field: str) -> Profile:
    """The account at an address, or at the start of a status's address."""
    usual = ACTOR.match(values.text(address, field) or "")
    handle = values.handle(f"{usual[2]}@{usual[1].lower()}", field) if usual else None
    return Profile(mastodon.account_id({"url": usual[0] if usual else address}, field), False, screen_name=handle)


def _actor(actor: Json, fields: Fields) -> Profile:
    return _account(actor.get("url") or actor["id"], "url")._replace(
        has_profile=True,
        name=values.text(actor.get("name"), "name"),
        description=mastodon.words(actor.get("summary"), "summary")[0],
        created_at=fields.time(actor.get("published"), "published"),
        protected=fields.flag(actor.get("manuallyApprovesFollowers"), "manuallyApprovesFollowers"),
        automated={"Person": False, "Service": True, "Application": True}.get(actor.get("type", "")),
    )


def _status(status: Any, field: str) -> Target:
    """A status, given as an object or as its address. Newer servers name the author only in its `url`."""
    if not status:
        return NOTHING
    uri, url = (status["id"], status.get("url")) if isinstance(status, dict) else (status, None)
    if usual := ACTOR.match(str(url)) or ACTOR.match(uri):
        return mastodon.at_address(uri, usual[2], _account(usual[0], field).id)
    number = re.search(r"/users/([^/]+)/", uri)
    return mastodon.at_address(uri, number[1] if number else "~", None)


def _activity(activity: Json, fields: Fields) -> Iterator[Record]:
    is_boost = activity["type"] == "Announce"
    note = activity["object"] if isinstance(activity["object"], dict) else {}
    post = _status(activity if is_boost else note, "id")
    author = _account(note["url"] if not is_boost and ACTOR.match(str(note.get("url"))) else activity["actor"], "actor")
    time = fields.time(activity.get("published") or note.get("published"), "published")
    yield author._replace(observed_at=time)
    tags = note.get("tag") or ()
    mentioned = [tag["href"] for tag in tags if tag.get("type") == "Mention"]
    accounts = [found for address in mentioned if (found := fields(_account, address, "a mention"))]
    quoted = next(filter(None, map(note.get, _QUOTE_KEYS)), None)
    quote = fields(_status, quoted, "quote") or NOTHING
    text, links = mastodon.words(note.get("content"), "content")
    yield from posts.post(
        str(post.id),
        author.id,
        "\n\n".join(filter(None, (note.get("name"), note.get("summary"), text))),
        collected=True,
        listed=Entities(
            [(account.id, account.screen_name) for account in accounts],
            [tag["name"].removeprefix("#") for tag in tags if tag.get("type") == "Hashtag"],
            [
                url
                for url in links
                if url not in (quoted, *mentioned) and (mastodon.linked_status(url).id or url) != quote.id
            ],
        ),
        observed_at=time,
        created_at=time,
        lang=next(iter(note.get("contentMap") or ()), None),
        reply=fields(_status, note.get("inReplyTo"), "inReplyTo") or NOTHING,
        quote=quote,
        retweet=_status(activity["object"], "object") if is_boost else NOTHING,
        version=fields.time(note.get("updated"), "updated"),
    )
