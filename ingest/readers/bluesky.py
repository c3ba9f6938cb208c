"""Bluesky: Jetstream's events, and the views of its API. An account is its DID, and a post its `at://` address."""

import re
from collections.abc import Iterator
from typing import Any

from ingest.fields.entities import Entities
from ingest.fields.values import identifier, text
from ingest.readers import posts
from ingest.readers.json_fields import Fields, Json, each, holds_a_post
from ingest.readers.posts import NOTHING, Target
from ingest.records import BadRecord, Follow, Listed, Origin, PassedOver, Post, Profile, Record

NAME = "Bluesky"
_POST = re.compile(r"at://(did:[^/]+)/app\.bsky\.feed\.post/[^/]+")
_HOLDERS = (
    "thread",
    "post",
    "parent",
    "replies",
    "feed",
    "posts",
    "profiles",
    "actors",
    "follows",
    "followers",
    "records",
)
_JETSTREAM = "network.bsky.jetstream.subscribeEvents#"
_PROFILE_KEYS = {
    *"$type did handle displayName description avatar banner createdAt indexedAt".split(),
    *"followersCount followsCount postsCount".split(),
}


def matches(record: Json) -> bool:
    return _event_in(record) is not None or ("id" not in record and _is_view(record))


def _event_in(record: Json) -> Json | None:
    """Jetstream's first events have a `kind`. Its current ones have a `$type`, and come as the payload of a frame."""
    event = record["payload"] if type(record.get("payload")) is dict else record
    is_old = "did" in event and event.get("kind") in ("commit", "identity", "account")
    is_old = is_old and ("time_us" in event or event["kind"] in event) and "text" not in event
    return event if is_old or str(event.get("$type")).startswith(_JETSTREAM) else None


def _is_view(view: Any) -> bool:
    if type(view) is not dict:
        return False
    if "uri" in view and not _is_view(view.get("post")):
        is_whole = all(type(view.get(key)) is dict for key in ("record", "author"))
        return is_whole or (str(view["uri"]).startswith("at://") and type(view.get("value")) is dict)
    if "did" in view:
        is_own = "labels" in view or "associated" in view or set(map(_camel_case, view)) <= _PROFILE_KEYS
        return "handle" in view and is_own and not holds_a_post(view)
    held = [view[key] for key in _HOLDERS if key in view]
    if held and all(inner == [] for inner in held):
        return view.keys() <= {*_HOLDERS, "cursor", "subject"} and "records" not in view
    return any(_is_view(item) for inner in held for item in (inner[:20] if type(inner) is list else [inner]))


def _camel_case(key: str) -> str:
    return (
        "$type" if key == "py_type" else re.sub("_([a-z])", lambda found: found[1].upper(), key) if "_" in key else key
    )


def _as_sent(value: Any) -> Any:
    """A view with the API's own keys. The Python SDK respells them, as in `created_at`."""
    if isinstance(value, dict):
        return {_camel_case(key): _as_sent(inner) for key, inner in value.items() if inner is not None}
    return list(map(_as_sent, value)) if isinstance(value, list) else value


def read(record: Json, origin: Origin) -> Iterator[Record]:
    fields, event = Fields(record), _event_in(record)
    found = list(_event(event, fields) if event else _view(_as_sent(record), fields))
    yield from found or [PassedOver("pages without results")]
    yield from fields.dropped


def _event(event: Json, fields: Fields) -> Iterator[Record]:
    if event.get("$type") == f"{_JETSTREAM}info":
        yield PassedOver("stream notices")
        return
    did, time = identifier(event.get("did"), "did"), fields.count(event.get("time_us"), "time_us")
    seen = time // 1000 if time and time < 2**55 else fields.time(event.get("time"), "time")
    commit = event if "collection" in event else event.get("commit") or {}
    yield Profile(
        did, False, seen, fields.handle(fields.object(event.get("identity"), "identity").get("handle"), "handle")
    )
    if commit.get("operation") == "delete":
        yield PassedOver("deletions")
    elif commit:
        uri = f"at://{did}/{commit.get('collection')}/{commit.get('rkey') or ''}"
        yield from _record(uri, commit.get("record"), seen, fields)


def _record(uri: str, record: Any, seen: int | None, fields: Fields) -> Iterator[Record]:
    """A record of an account's repository. Its address says whose it is, and of which kind."""
    did, collection = uri.split("/")[2:4] if uri.count("/") > 3 else ("", "")
    if collection == "app.bsky.feed.post":
        yield from _post(uri, record, True, seen, {}, fields)
    elif collection == "app.bsky.feed.repost":
        yield from _repost(uri, did, record["subject"], fields.time(record.get("createdAt"), "createdAt") or seen, seen)
    elif collection == "app.bsky.graph.follow":
        yield Follow(identifier(did, "did"), identifier(record.get("subject"), "subject"))
    elif collection == "app.bsky.actor.profile":
        yield _profile(record | {"did": did}, seen, fields)
    else:
        yield PassedOver("likes, blocks and other records")


def _view(view: Json, fields: Fields) -> Iterator[Record]:
    if "record" in view and "author" in view:
        yield from _post_view(view, True, None, fields)
    elif "did" in view:
        account = _profile(view, None, fields)
        yield from (account, Listed(account.id))
        for other in ((view.get("viewer") or {}).get("knownFollowers") or {}).get("followers") or ():
            yield from (follower := _profile(other, None, fields), Follow(follower.id, account.id))
    elif "depth" in view and "value" in view:  # an item of getPostThreadV2
        post = view["value"].get("post")
        yield from _post_view(post, True, None, fields) if post else [PassedOver("posts that were deleted or hidden")]
    elif "uri" in view and isinstance(view.get("value"), dict):
        yield from _record(view["uri"], view["value"], None, fields)
    elif str((why := view.get("reason") or {}).get("$type")).endswith("#reasonRepost"):
        time, post = fields.time(why.get("indexedAt"), "indexedAt"), view["post"]
        by = _profile(why["by"], time, fields)
        yield from (by, *_post_view(post, False, time, fields))
        yield from _repost(why.get("uri") or f"repost:{by.id}:{post['uri']}", by.id, post, time, time)
    else:
        for key in _HOLDERS:
            inner = view.get(key) or []
            yield from each(lambda item: _view(item, fields), inner if isinstance(inner, list) else [inner], key)
        if "subject" in view:
            subject = _profile(view["subject"], None, fields)
            yield subject
            yield from (Follow(subject.id, identifier(other["did"], "did")) for other in view.get("follows") or ())
            yield from (Follow(identifier(other["did"], "did"), subject.id) for other in view.get("followers") or ())
    # An item of a feed brings the post that it answers, and the first of their thread.
    for key, above in fields.object(view.get("reply"), "reply").items():
        if key == "grandparentAuthor" and (author := fields.part(key, _profile, above, None, fields)):
            yield author
        elif type(above) is dict and "record" in above:
            yield from fields.part("reply", _post_view, above, False, None, fields) or ()


def _profile(account: Json, seen: int | None, fields: Fields) -> Profile:
    get = account.get
    return Profile(
        identifier(get("did"), "did"),
        True,
        seen,
        fields.handle(get("handle"), "handle"),
        fields.text(get("displayName"), "displayName"),
        fields.text(get("description"), "description"),
        created_at=fields.time(get("createdAt"), "the account's createdAt"),
        followers_count=fields.count(get("followersCount"), "followersCount"),
        friends_count=fields.count(get("followsCount"), "followsCount"),
        statuses_count=fields.count(get("postsCount"), "postsCount"),
        automated=fields.part("labels", _calls_itself_a_bot, account) or None,
    )


def _calls_itself_a_bot(account: Json) -> bool:
    """A profile's record has only its own labels. A view also has those of moderators, which are not the account's."""
    labels, did = account.get("labels") or [], account["did"]
    listed = labels["values"] if type(labels) is dict else labels
    return any(label["val"] == "bot" and label.get("src", did) == did and not label.get("neg") for label in listed)


def _target(reference: Json | None) -> Target:
    """The post that a reference points to. NOTHING for a feed or a list, which can also be quoted."""
    found = _POST.fullmatch((reference or {}).get("uri") or "")
    return Target(identifier(found[0], "uri"), identifier(found[1], "uri")) if found else NOTHING


def _quoted(embed: Json) -> Json:
    record = embed.get("record") or {}
    return record.get("record") or record  # one level deeper where there are media too


def _post_view(view: Json, collected: bool, seen: int | None, fields: Fields) -> list[Record]:
    seen = seen or fields.time(view.get("indexedAt"), "indexedAt")
    found: list[Record] = [_profile(view["author"], seen, fields)]
    # A quoted post has a list of `embeds`, where any other has one.
    for embed in fields.objects(view.get("embed") or view.get("embeds"), "embed"):
        found += fields.part("the quoted post", _quoted_view, embed, seen, fields) or ()
    return found + _post(view["uri"], view["record"], collected, seen, view, fields)


def _quoted_view(embed: Json, seen: int | None, fields: Fields) -> list[Record]:
    quoted = _quoted(embed)
    if "value" not in quoted or _target(quoted) == NOTHING:
        return []
    return _post_view(quoted | {"record": quoted["value"]}, False, seen, fields)


def _entities(record: Json) -> Entities:
    embed = record.get("embed") or {}
    features = [feature for facet in record.get("facets") or () for feature in facet.get("features") or ()]
    card = (embed.get("media") or embed).get("external") or {}
    return Entities(
        [(identifier(feature["did"], "did"), None) for feature in features if "did" in feature],
        [
            tag.strip()
            for tag in (*(feature["tag"] for feature in features if "tag" in feature), *(record.get("tags") or ()))
        ],
        [feature["uri"].strip() for feature in (*features, card) if "uri" in feature],
    )


def _post(uri: str, record: Json, collected: bool, seen: int | None, view: Json, fields: Fields) -> list[Record]:
    id, author = _target({"uri": uri})
    if not id:
        raise BadRecord(f"uri is {uri!r:.60}, not that of a post")
    indexed_at = fields.time(view.get("indexedAt"), "indexedAt") if view else seen
    counts = ("repostCount", "likeCount", "replyCount", "quoteCount")
    return posts.post(
        id,
        author,
        (text(record.get("text"), "text") or "").replace("&", "&amp;"),  # Bluesky escapes nothing
        collected=collected,
        listed=fields.part("facets", _entities, record) or Entities([], [], []),
        observed_at=seen,
        created_at=fields.time(record.get("createdAt"), "createdAt") or indexed_at,  # a client sets it as it likes
        lang=fields.part("langs", lambda: text(next(iter(record.get("langs") or ()), None), "langs")),
        counts=tuple(fields.count(view.get(name), name) for name in counts),
        reply=fields.part("reply", lambda: _target((record.get("reply") or {}).get("parent"))) or NOTHING,
        quote=fields.part("embed", lambda: _target(_quoted(record.get("embed") or {}))) or NOTHING,
        indexed_at=indexed_at,
    )


def _repost(uri: str, did: str, subject: Json, time: int | None, seen: int | None) -> Iterator[Record]:
    """A stub of the original, and the repost, which has no text of its own."""
    id, author = _target(subject)
    if not id:
        raise BadRecord("the repost's subject is no post")
    yield Post(id, author)
    yield Post(identifier(uri, "uri"), did, True, seen, created_at=time, indexed_at=seen, retweet_id=id)
