"""The objects of X's own web app, as raw responses or as Zeeschuimer and 4CAT keep them. They are read as v1.1's."""

from collections.abc import Iterator
from typing import Any

from ingest.fields.values import count, moment
from ingest.readers import v1
from ingest.records import MALFORMED, BadRecord, Listed, Origin, PassedOver, Record, reason

NAME = "GraphQL"
Json = dict[str, Any]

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
    "protected": ("privacy", "protected"),
}


def matches(record: Json) -> bool:
    if isinstance(data := record.get("data"), dict):
        return "source_platform" in record or "rest_id" in data or not ("id" in data or "id" in record)
    return "rest_id" in record or "__import_meta" in record or "entryId" in record or "__typename" in record


def read(record: Json, origin: Origin) -> Iterator[Record]:
    envelope = record.get("__import_meta") or record
    platform = str(envelope.get("source_platform") or "twitter")
    if "twitter" not in platform.lower() and platform.lower() not in ("x", "x.com"):
        yield PassedOver(f"items from {platform[:40]}")
        return
    collected_at = count(envelope.get("timestamp_collected"), "timestamp_collected")
    if collected_at and collected_at > 2**45:
        raise BadRecord("timestamp_collected is no time in milliseconds")
    found = list(_items(record["data"] if "source_platform" in record and "data" in record else record, False))
    if not found:
        yield PassedOver("responses without posts or accounts")
    for item, promoted in found:
        try:
            yield from list(_read_item(item, promoted, collected_at))
        except MALFORMED as error:  # one bad item does not cost its page
            yield BadRecord(reason(error))


def _items(value: Any, promoted: bool) -> Iterator[tuple[Json, bool]]:
    """The outermost posts and users, at any depth, each with whether it came as an advert."""
    if isinstance(value, list):
        for item in value:
            yield from _items(item, promoted)
    elif isinstance(value, dict):
        promoted = promoted or bool(value.get("promoted") or value.get("promotedMetadata"))
        if _is_post(value) or value.get("__typename") in ("User", "TweetTombstone", "TweetUnavailable"):
            yield value, promoted
        else:
            yield from _items(list(value.values()), promoted)


def _is_post(item: Json) -> bool:
    return "full_text" in (item.get("legacy") or item) or item.get("type") == "adaptive"


def _read_item(item: Json, promoted: bool, collected_at: int | None) -> Iterator[Record]:
    if _is_post(item):
        tweet = _tweet(item) | {"promoted": promoted}
        seen = collected_at or moment(tweet.get("created_at"), "created_at")
        yield from v1.tweet(tweet, seen, collected=True)
        yield from (v1.profile(_user(user), seen) for user in _users(item))  # also those of cards and borrowed videos
    elif item["__typename"] == "User" and "rest_id" in item:
        account = v1.profile(_user(item), collected_at)
        yield from (account, Listed(account.id))
    elif item["__typename"] != "User":
        yield PassedOver("posts that were deleted or hidden")
    else:  # the holder of a timeline
        for inner, advert in _items(list(item.values()), promoted):
            yield from _read_item(inner, advert, collected_at)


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


def _tweet(item: Json) -> Json:
    legacy = item.get("legacy") or item
    author = _result((item.get("core") or {}).get("user_results"))
    tweet = legacy | {
        "id_str": item.get("rest_id") or legacy.get("id_str"),  # Zeeschuimer's `id` may be rounded
        "user": _user(author) if "rest_id" in author else item.get("user") or {"id_str": legacy.get("user_id_str")},
        "source": item.get("source") or legacy.get("source"),
    }
    if (note := _result((item.get("note_tweet") or {}).get("note_tweet_results"))).get("text"):
        tweet["extended_tweet"] = {"full_text": note["text"].replace("&", "&amp;"), "entities": note.get("entity_set")}
    for name, holder in (("retweeted_status", legacy), ("quoted_status", item)):
        if (inner := _result(holder.get(f"{name}_result"))) and _is_post(inner):
            tweet[name] = _tweet(inner)
        elif name == "retweeted_status" and f"{name}_result" in holder:
            tweet[name] = {"id_str": inner.get("rest_id") or f"stub:{tweet['id_str']}:retweet"}
    return tweet
