"""The activity streams in which Gnip and Twitter's PowerTrack sold tweets. They are read as API v1.1's."""

from collections.abc import Iterator
from typing import Any

from ingest.fields.entities import status_link
from ingest.readers import v1
from ingest.readers.json_fields import Fields, Json
from ingest.records import Origin, PassedOver, Record

NAME = "Gnip activity streams"
_POST, _ACCOUNT = "tag:search.twitter.com,2005:", "id:twitter.com:"


def matches(record: Json) -> bool:
    if "verb" not in record:  # an order's files end with a line that counts their activities
        return len(record) == 1 and type(info := record.get("info")) is dict and "activity_count" in info
    ids = (part.get("id") for part in (record, record.get("actor"), record.get("object")) if type(part) is dict)
    return any(str(id).startswith((_POST, _ACCOUNT)) for id in ids)


def read(record: Json, origin: Origin) -> Iterator[Record]:
    if record.get("verb") not in ("post", "share"):
        yield PassedOver("stream notices")
        return
    fields = Fields(record)
    yield from v1.tweet(_tweet(record, fields), None, True, fields)
    yield from fields.dropped


def _number(id: Any) -> Any:
    return id.rpartition(":")[2] if isinstance(id, str) else id


def _user(actor: Json, fields: Fields) -> Json:
    get = actor.get
    avatar = fields.text(get("image"), "actor.image")
    return {
        "id_str": _number(get("id")),
        "screen_name": get("preferredUsername"),
        "name": get("displayName"),
        "description": get("summary"),
        "location": fields.object(get("location"), "actor.location").get("displayName"),
        "url": next((link.get("href") for link in fields.objects(get("links"), "actor.links")), None),
        "created_at": get("postedTime"),
        "favourites_count": get("favoritesCount"),
        "verified": get("verified"),
        "default_profile_image": "default_profile_images" in avatar if avatar else None,
        **{f"{name}_count": get(f"{name}Count") for name in ("followers", "friends", "statuses", "listed")},
    }


def _tweet(activity: Json, fields: Fields) -> Json:
    get = activity.get
    actor, long, replied, app = (
        fields.object(get(name), name) for name in ("actor", "long_object", "inReplyTo", "generator")
    )
    tweet = {
        "id_str": _number(get("id")),
        "user": actor and _user(actor, fields),
        "text": get("body"),
        "entities": get("twitter_entities"),
        "extended_tweet": long and {"full_text": long.get("body"), "entities": long.get("twitter_entities")},
        "created_at": get("postedTime"),
        "lang": get("twitter_lang"),
        "source": app.get("displayName"),
        "retweet_count": get("retweetCount"),
        "favorite_count": get("favoritesCount"),
        "edit_history": get("edit_history"),
    }
    if link := status_link(fields.text(replied.get("link"), "inReplyTo") or ""):
        tweet |= {"in_reply_to_status_id_str": link["id"], "in_reply_to_screen_name": link["handle"]}
    if get("verb") == "share":  # the `object` of any other activity only repeats it
        tweet["retweeted_status"] = _tweet(fields.object(get("object"), "object"), fields)
    if quoted := fields.object(get("twitter_quoted_status"), "twitter_quoted_status"):
        tweet["quoted_status"] = _tweet(quoted, fields)
    return tweet
