"""The objects of X's own web app, as raw responses or as Zeeschuimer and 4CAT keep them. They are read as v1.1's."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ingest.readers import v1
from ingest.readers.json_fields import Fields, Json, each, nested
from ingest.records import Listed, Origin, PassedOver, Post, Record

NAME = "GraphQL"
_GONE = ("TweetTombstone", "TweetUnavailable")
_OWN_FIELD = re.compile(r"(tweet|post|status)?_?id(_str)?|did|uri|(full|tweet)?_?text|content|body", re.IGNORECASE)

# Where later generations of user keep what `legacy` had.
_MOVED = {
    "screen_name": ("core", "screen_name"),
    "name": ("core", "name"),
    "created_at": ("core", "created_at"),
    "description": ("profile_bio", "description"),
    "location": ("location", "location"),
    "url": ("website", "url"),
    "followers_count": ("relationship_counts", "followers"),
    "friends_count": ("relationship_counts", "following"),
    "statuses_count": ("tweet_counts", "tweets"),
    "favourites_count": ("action_counts", "favorites_count"),
    "verified": ("verification", "verified"),  # not is_blue_verified, which is paid for
    "verified_type": ("verification", "verified_type"),
    "protected": ("privacy", "protected"),
    "affiliates_highlighted_label": ("affiliates_highlighted_label", "label"),
}


def matches(record: Json) -> bool:
    if "rest_id" in record:
        return "__typename" in record or "legacy" in record or "core" in record
    if "__import_meta" in record or ("source_platform" in record and type(record.get("data")) is dict):
        envelope = record.get("__import_meta") or record  # captures of other sites are left to their layouts
        site = str(envelope.get("source_platform") or "x").lower()
        return "twitter" in site or site in ("x", "x.com")
    # A service may pass X's response on under any keys. But a tool's own record of a post may just keep a copy of it.
    is_own_record = "includes" in record or any(type(record[key]) in (str, int) for key in _own_fields(tuple(record)))
    if is_own_record and "entryId" not in record and "__typename" not in record:
        return False
    return any(type(part) is dict and _is_of_the_app(part) for part in nested(record))


@lru_cache(maxsize=64)  # a file's records have few sets of keys
def _own_fields(keys: tuple[str, ...]) -> list[str]:
    return list(filter(_OWN_FIELD.fullmatch, keys))


def _is_of_the_app(part: Json) -> bool:
    is_timeline = type(part.get("instructions")) is list or "cursorType" in part
    return is_timeline or "rest_id" in part or part.get("__typename") in _GONE


def read(record: Json, origin: Origin) -> Iterator[Record]:
    fields = Fields(record)
    envelope = fields.object(record.get("__import_meta"), "__import_meta") or record
    collected_at = fields.time(envelope.get("timestamp_collected"), "timestamp_collected")
    found = list(_items(record["data"] if "source_platform" in record and "data" in record else record, False))
    if not found:
        yield PassedOver("responses without posts or accounts")
    yield from _read_items(found, collected_at, fields)
    yield from fields.dropped


def _items(value: Any, promoted: bool) -> Iterator[tuple[Json, bool]]:
    """The outermost posts and users, at any depth, each with whether it came as an advert."""
    if isinstance(value, list):
        for item in value:
            yield from _items(item, promoted)
    elif isinstance(value, dict):
        promoted = promoted or bool(value.get("promoted") or value.get("promotedMetadata"))
        if _is_post(value) or value.get("__typename") in ("User", *_GONE):
            yield value, promoted
        else:
            yield from _items(list(value.values()), promoted)


def _is_post(item: Json) -> bool:
    return "full_text" in (item.get("legacy") or item) or item.get("type") == "adaptive"


def _read_items(found: list[tuple[Json, bool]], collected_at: int | None, fields: Fields) -> Iterator[Record]:
    for item, _ in found:
        fields.edits(v1.edit_history(item))
    return each(lambda pair: _read_item(pair[0], pair[1], collected_at, fields), found, "items")


def _read_item(item: Json, promoted: bool, collected_at: int | None, fields: Fields) -> Iterator[Record]:
    if _is_post(item):
        *embedded, post = v1.tweet(_tweet(item, fields) | {"promoted": promoted}, collected_at, True, fields)
        assert isinstance(post, Post)
        yield from (*embedded, post)
        for user in _users(item):  # also those of cards and borrowed videos
            if found := fields.part("an embedded user", v1.profile, _user(user), post.observed_at, fields):
                yield found
    elif item["__typename"] == "User" and "rest_id" in item:
        account = v1.profile(_user(item), collected_at, fields)
        yield from (account, Listed(account.id))
    elif item["__typename"] != "User":
        yield PassedOver("posts that were deleted or hidden")
    else:  # the holder of a timeline
        yield from _read_items(list(_items(list(item.values()), promoted)), collected_at, fields)


def _users(value: Any) -> Iterator[Json]:
    if isinstance(value, dict) and value.get("__typename") == "User" and "rest_id" in value:
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _users(inner)


def _result(holder: Json | None) -> Json:
    result = (holder or {}).get("result") or {}
    return result.get("tweet") or result


def _user(user: Json) -> Json:
    found = {"id_str": user["rest_id"]} | (user.get("legacy") or {})
    for name, (part, key) in _MOVED.items():
        if found.get(name) is None and (value := (user.get(part) or {}).get(key)) is not None:
            found[name] = value
    if avatar := (user.get("avatar") or {}).get("image_url"):
        found.setdefault("default_profile_image", "default_profile_images" in avatar)
    return found


def _tweet(item: Json, fields: Fields) -> Json:
    legacy = item.get("legacy") or item
    author = _result((item.get("core") or {}).get("user_results"))
    tweet = legacy | {
        "id_str": item.get("rest_id") or legacy.get("id_str"),  # Zeeschuimer's `id` may be rounded
        "user": _user(author) if "rest_id" in author else item.get("user") or {"id_str": legacy.get("user_id_str")},
        "source": item.get("source") or legacy.get("source"),
        "edit_control": item.get("edit_control") or legacy.get("edit_control"),
    }
    if (note := _result((item.get("note_tweet") or {}).get("note_tweet_results"))).get("text"):
        tweet["extended_tweet"] = {"full_text": note["text"].replace("&", "&amp;"), "entities": note.get("entity_set")}
    for name, holder in (("retweeted_status", legacy), ("quoted_status", item)):
        inner = fields.part(name, _result, holder.get(f"{name}_result")) or {}
        if _is_post(inner):
            tweet[name] = fields.part(name, _tweet, inner, fields) or {"id_str": inner.get("rest_id")}
        elif name == "retweeted_status" and f"{name}_result" in holder:
            tweet[name] = {"id_str": inner.get("rest_id")}
    return tweet
