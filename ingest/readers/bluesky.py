"""Bluesky: Jetstream's events, and the views of its API. An account is its DID, and a post its `at://` address."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ingest.fields.entities import Entities
from ingest.fields.values import count, handle, identifier, moment, text
from ingest.readers import posts
from ingest.readers.posts import NOTHING, Target
from ingest.records import BadRecord, Follow, Listed, Origin, PassedOver, Post, Profile, Record

NAME = "Bluesky"
Json = dict[str, Any]
_POST = re.compile(r"at://(did:[^/]+)/app\.bsky\.feed\.post/[^/]+")
_HOLDERS = ("thread", "post", "parent", "replies", "feed", "posts", "profiles", "actors", "follows", "followers")


def matches(record: Json) -> bool:
    if "id" in record:
        return False
    return (
        "did" in record
        or str(record.get("uri")).startswith("at://")
        or any(isinstance(record.get(key), list | dict) for key in _HOLDERS)
    )


def read(record: Json, origin: Origin) -> Iterator[Record]:
    yield from list(_event(record) if "did" in record and "kind" in record else _view(record)) or [
        PassedOver("pages without results")
    ]


def _event(event: Json) -> Iterator[Record]:
    did, time = identifier(event["did"], "did"), count(event.get("time_us"), "time_us")
    seen = time // 1000 if time and time < 2**55 else None
    commit = event.get("commit") or {}
    record, collection = commit.get("record") or {}, commit.get("collection")
    uri = f"at://{did}/{collection}/{commit.get('rkey')}"
    yield Profile(did, False, seen, _handle(event.get("identity") or {}))
    if commit.get("operation") == "delete":
        yield PassedOver("deletions")
    elif collection == "app.bsky.feed.post":
        yield from _post(uri, record, True, seen, {})
    elif collection == "app.bsky.feed.repost":
        yield from _repost(uri, did, record["subject"], _created(record) or seen, seen)
    elif collection == "app.bsky.graph.follow":
        yield Follow(did, identifier(record.get("subject"), "subject"))
    elif collection == "app.bsky.actor.profile":
        yield _profile(record | {"did": did}, seen)
    elif commit:
        yield PassedOver("likes, blocks and other records")


def _view(view: Json) -> Iterator[Record]:
    if "record" in view and "author" in view:
        yield from _post_view(view, True, moment(view.get("indexedAt"), "indexedAt"))
    elif "did" in view:
        account = _profile(view, None)
        yield from (account, Listed(account.id))
        for other in ((view.get("viewer") or {}).get("knownFollowers") or {}).get("followers") or ():
            yield from (follower := _profile(other, None), Follow(follower.id, account.id))
    elif "uri" in view and isinstance(view.get("value"), dict) and _POST.fullmatch(view["uri"]):
        yield from _post(view["uri"], view["value"], True, None, {})
    elif str((why := view.get("reason") or {}).get("$type")).endswith("#reasonRepost"):
        time, post = moment(why.get("indexedAt"), "indexedAt"), view["post"]
        by = _profile(why["by"], time)
        yield from (by, *_post_view(post, False, time))
        yield from _repost(why.get("uri") or f"repost:{by.id}:{post['uri']}", by.id, post, time, time)
    else:
        for key in _HOLDERS:
            inner = view.get(key) or []
            for item in inner if isinstance(inner, list) else [inner]:
                yield from _view(item)
        if "subject" in view:
            subject = _profile(view["subject"], None)
            yield subject
            yield from (Follow(subject.id, identifier(each["did"], "did")) for each in view.get("follows") or ())
            yield from (Follow(identifier(each["did"], "did"), subject.id) for each in view.get("followers") or ())


def _handle(account: Json) -> str | None:
    name = handle(account.get("handle"), "handle")
    return None if name == "handle.invalid" else name


def _created(record: Json) -> int | None:
    """The client sets this time, to anything that it likes."""
    with suppress(BadRecord):
        return moment(record.get("createdAt"), "createdAt")
    return None


def _profile(account: Json, seen: int | None) -> Profile:
    get = account.get
    return Profile(
        identifier(get("did"), "did"),
        True,
        seen,
        _handle(account),
        text(get("displayName"), "displayName"),
        text(get("description"), "description"),
        created_at=_created(account),
        followers_count=count(get("followersCount"), "followersCount"),
        friends_count=count(get("followsCount"), "followsCount"),
        statuses_count=count(get("postsCount"), "postsCount"),
    )


def _target(reference: Json | None) -> Target:
    """A quote may also be of a feed or a list."""
    found = _POST.fullmatch((reference or {}).get("uri") or "")
    return Target(identifier(found[0], "uri"), identifier(found[1], "uri")) if found else NOTHING


def _quoted(embed: Json) -> Json:
    record = embed.get("record") or {}
    return record.get("record") or record  # one level deeper where there are media too


def _post_view(view: Json, collected: bool, seen: int | None) -> Iterator[Record]:
    yield _profile(view["author"], seen)
    quoted = _quoted(view.get("embed") or {})
    if "value" in quoted and _target(quoted) != NOTHING:
        yield from _post_view(quoted | {"record": quoted["value"]}, False, seen)
    yield from _post(view["uri"], view["record"], collected, seen, view)


def _post(uri: str, record: Json, collected: bool, seen: int | None, view: Json) -> Iterator[Record]:
    id, author = _target({"uri": uri})
    if not id:
        raise BadRecord(f"uri is {uri!r:.60}, not that of a post")
    embed = record.get("embed") or {}
    features = [feature for facet in record.get("facets") or () for feature in facet.get("features") or ()]
    card = (embed.get("media") or embed).get("external") or {}
    indexed_at = moment(view.get("indexedAt"), "indexedAt") if view else seen
    yield from posts.post(
        id,
        author,
        (text(record.get("text"), "text") or "").replace("&", "&amp;"),  # Bluesky escapes nothing
        collected=collected,
        listed=Entities(
            [(identifier(each["did"], "did"), None) for each in features if "did" in each],
            [*(each["tag"] for each in features if "tag" in each), *(record.get("tags") or ())],
            [each["uri"] for each in (*features, card) if "uri" in each],
        ),
        observed_at=seen,
        created_at=_created(record) or indexed_at,
        lang=text(next(iter(record.get("langs") or ()), None), "langs"),
        counts=tuple(count(view.get(name), name) for name in ("repostCount", "likeCount", "replyCount", "quoteCount")),
        reply=_target((record.get("reply") or {}).get("parent")),
        quote=_target(_quoted(embed)),
        indexed_at=indexed_at,
    )


def _repost(uri: str, did: str, subject: Json, time: int | None, seen: int | None) -> Iterator[Record]:
    """It has no text of its own."""
    id, author = _target(subject)
    if not id:
        raise BadRecord("the repost's subject is no post")
    yield Post(id, author)
    yield Post(identifier(uri, "uri"), did, True, seen, created_at=time, indexed_at=seen, retweet_id=id)
