"""Twitter API v1.1: tweets, users, and the notices of a stream."""

from typing import Any

import msgspec

from cypher.errors import Option
from ingest.fields import values
from ingest.fields.entities import Entities
from ingest.readers import posts
from ingest.readers.json_fields import Count, Fields, Flag, Json, Text, holds_a_post, is_number, nested
from ingest.readers.posts import NOTHING, Target
from ingest.records import BadRecord, Listed, Origin, PassedOver, Profile, Record

NAME = "API v1.1"
NOTICES = {"delete", "limit", "scrub_geo", "warning", "disconnect", "status_withheld", "user_withheld"}
_NAMING = frozenset({"id", "id_str", "screen_name"})  # the API's trim_user leaves only the id
_USER_KEYS = {
    *Profile._fields,
    *"_id id_str status entities lang time_zone utc_offset following notifications follow_request_sent".split(),
    *"contributors_enabled is_translator is_translation_enabled translator_type has_extended_profile".split(),
    *"withheld_in_countries verified_type".split(),
}
_TWEET_KEYS = {
    *"_id id id_str created_at timestamp_ms text full_text extended_tweet truncated display_text_range user".split(),
    *"entities extended_entities source lang geo coordinates place contributors metadata filter_level".split(),
    *"retweeted_status quoted_status quoted_status_permalink is_quote_status in_reply_to_screen_name".split(),
    *"retweet_count favorite_count reply_count quote_count retweeted favorited possibly_sensitive".split(),
    *(f"{to}_id{end}" for to in ("in_reply_to_status", "in_reply_to_user", "quoted_status") for end in ("", "_str")),
}


class _User(msgspec.Struct):
    name: Text = None
    description: Text = None
    location: Text = None
    url: Text = None
    followers_count: Count = None
    friends_count: Count = None
    statuses_count: Count = None
    listed_count: Count = None
    favourites_count: Count = None
    protected: Flag = None
    default_profile: Flag = None
    default_profile_image: Flag = None
    geo_enabled: Flag = None
    profile_use_background_image: Flag = None
    profile_background_color: Text = None
    profile_sidebar_fill_color: Text = None
    profile_sidebar_border_color: Text = None
    profile_background_image_url: Text = None


def matches(record: Json) -> bool:
    user = record.get("user")
    if type(user) is dict and ("id_str" in user or (is_number(user.get("id")) and _has_v1_user_keys(user))):
        if _has_text(record):
            return "id_str" in record or ("id" in record and _has_v1_tweet_keys(record))
        return record.keys() <= _TWEET_KEYS or not ("id" in record or "id_str" in record or holds_a_post(record))
    if "screen_name" in record:
        return _is_user(record)
    # A tweet that has lost its user has no field of another format, which might name the author.
    is_damaged = "id_str" in record and record.keys() <= _TWEET_KEYS and (not user or _has_v1_tweet_keys(record))
    return (is_damaged and type(user) is not str) or _is_notice(record)


def _has_text(record: Json) -> bool:
    return "text" in record or "full_text" in record or "extended_tweet" in record


def _has_v1_user_keys(user: Json) -> bool:
    return "screen_name" in user or len(user) == 1


def _has_v1_tweet_keys(status: Json) -> bool:
    has_own_time = str(status.get("created_at"))[19:26] == " +0000 "
    return has_own_time or "in_reply_to_status_id" in status or "entities" in status or status.keys() <= _TWEET_KEYS


def _is_user(record: Json) -> bool:
    if holds_a_post(record) or not ("id_str" in record or is_number(record.get("id"))):
        return False
    is_whole = {"followers_count", "friends_count", "statuses_count"} <= record.keys()
    has_own_keys = all(key in _USER_KEYS or key.startswith("profile_") for key in record)
    return (is_whole or has_own_keys) and type(record.get("status")) is not str


def _is_notice(record: Json) -> bool:
    return len(record) == 1 and not NOTICES.isdisjoint(record)


def read(record: Json, origin: Origin) -> list[Record]:
    fields = Fields(record)
    if _has_text(record):
        found = tweet(record, None, True, fields, origin.author)
    elif _is_notice(record):
        return [PassedOver("stream notices")]
    elif "screen_name" in record:
        author, *latest = account(record, None, fields)
        assert isinstance(author, Profile)
        found = [author, Listed(author.id), *latest]
    elif "id" in record or "id_str" in record:
        raise BadRecord("text is missing")
    else:  # the Bot Repository's form: a profile, and the time it was seen
        found = account(record["user"], fields.time(record.get("created_at"), "created_at"), fields)
    found += fields.dropped
    return found


def account(user: Json, observed_at: int | None, fields: Fields) -> list[Record]:
    """A profile, and then the latest post that it may hold."""
    found = profile(user, observed_at, fields)
    if not user.get("status"):
        return [found]
    return [found, *(fields.part("status", tweet, user["status"], observed_at, False, fields, found.id) or ())]


def profile(user: Json, observed_at: int | None, fields: Fields) -> Profile:
    get = user.get
    name = fields.handle(get("screen_name"), "user.screen_name")
    id = fields.account_id(get("id_str") or get("id"), "user.id_str", name)
    own, label = fields.shaped(user, _User, "user."), get("affiliates_highlighted_label")
    return Profile(
        id,
        not user.keys() <= _NAMING,
        observed_at,
        name,
        own.name,
        own.description,
        own.location or None,
        own.url or None,
        fields.time(get("created_at"), "user.created_at"),
        own.followers_count,
        own.friends_count,
        own.statuses_count,
        own.listed_count,
        own.favourites_count,
        fields.verified(get("verified"), get("verified_type") or get("ext_verified_type")),
        own.protected,
        own.default_profile,
        own.default_profile_image,
        own.geo_enabled,
        own.profile_use_background_image,
        own.profile_background_color or None,
        own.profile_sidebar_fill_color or None,
        own.profile_sidebar_border_color or None,
        own.profile_background_image_url or None,
        automated=True if label and "AutomatedLabel" in str(label) else None,
    )


def edit_history(status: Json) -> Any:
    """The standard API, the enterprise API and the web app each keep the list of ids at a depth of their own."""
    control = status.get("edit_history") or status.get("ext_edit_control") or status.get("edit_control")
    if not control:
        return None
    return next(
        (part["edit_tweet_ids"] for part in nested(control) if type(part) is dict and "edit_tweet_ids" in part), None
    )


def tweet(
    status: Json, observed_at: int | None, collected: bool, fields: Fields, author: str | None = None
) -> list[Record]:
    """The records of a tweet, with the tweet itself last. `author` is used if the tweet has no user.

    Without `observed_at`, a collected tweet counts as seen when it was written.
    """
    get = status.get
    extended = fields.object(status["extended_tweet"], "extended_tweet") if "extended_tweet" in status else {}
    short = get("full_text") or get("text")
    words = values.text(extended.get("full_text") or short, "text") or ""
    user, written = get("user"), get("created_at")
    # The string form of an id comes first: the number is often rounded.
    id = fields.post_id(get("id_str") or get("id"), "id_str", written, words, user and user.get("screen_name"))
    created_at, version = fields.dated(id, written, edit_history(status))
    if collected and not observed_at:
        observed_at = (fields.time(written, "created_at") if version else None) or created_at
    records: list[Record] = []
    if user:
        records = account(user, observed_at, fields)
        author = records[0].id  # type: ignore[union-attr]
    elif collected and not author:
        raise BadRecord("user is missing; if all posts are by one account, name it with ", Option("author"))

    retweet = _embedded(status, "retweeted_status", observed_at, fields, records)
    quote = _embedded(status, "quoted_status", observed_at, fields, records)
    if not quote.id and (quoted := get("quoted_status_id_str") or get("quoted_status_id")):
        quote = Target(fields.id(quoted, "quoted_status_id"), quote.author)
    reply = NOTHING
    to_post = get("in_reply_to_status_id_str") or get("in_reply_to_status_id")
    to_user = get("in_reply_to_user_id_str") or get("in_reply_to_user_id")
    if to_post or to_user or get("in_reply_to_screen_name"):
        to_user = fields.id(to_user, "in_reply_to_user_id")
        name = fields.handle(get("in_reply_to_screen_name"), "in_reply_to_screen_name")
        if to_user and name:
            records.append(Profile(to_user, False, observed_at, name))
        reply = Target(fields.id(to_post, "in_reply_to_status_id"), to_user or values.by_handle(name))
    listed = _entities(extended.get("entities", get("entities")), fields)
    if extended and type(short) is str and short.startswith("@"):
        words, listed = posts.with_leading_mentions(words, listed, short, _entities(get("entities"), fields))
    count = fields.count
    return records + posts.post(
        id,
        author,
        words,
        collected=collected,
        listed=listed,
        truncated=bool(fields.flag(get("truncated"), "truncated")) and not extended,
        observed_at=observed_at,
        created_at=created_at,
        lang=fields.text(get("lang"), "lang"),
        source=fields.text(get("source"), "source"),
        counts=(
            count(get("retweet_count"), "retweet_count"),
            count(get("favorite_count"), "favorite_count"),
            count(get("reply_count"), "reply_count"),
            count(get("quote_count"), "quote_count"),
        ),
        reply=reply,
        quote=quote,
        retweet=posts.with_retweeted_author(retweet, reply, words),
        is_retweet=bool(get("retweeted_status")),
        promoted=get("promoted") is True,
        version=version,
        first_ids=fields.first_ids,
    )


def _embedded(status: Json, field: str, observed_at: int | None, fields: Fields, records: list[Record]) -> Target:
    """The post that `status` holds in `field`. What that tells is added to `records`."""
    if not (inner := status.get(field)):
        return NOTHING
    inner = fields.object(inner, field)
    if inner.get("text") is not None or inner.get("full_text") is not None:
        try:
            records += tweet(inner, observed_at, False, fields)
            return Target(records[-1].id, records[-1].author)  # type: ignore[union-attr]
        except (BadRecord, AttributeError, TypeError) as error:
            fields.drop(field, error)
    by = fields.object(inner.get("user"), f"{field}.user")
    seen = (fields.part(f"{field}.user", account, by, observed_at, fields) if by else None) or []
    records += seen
    id = fields.id(inner.get("id_str") or inner.get("id"), f"{field}.id")
    return Target(id, seen[0].id if seen else None)  # type: ignore[union-attr]


def _entities(listed: Any, fields: Fields) -> Entities | None:
    """The listed mentions, hashtags and links. None if they must be found in the text."""
    if listed is None:
        return None
    try:
        return Entities(
            [
                (
                    fields.id(m.get("id_str") or m.get("id"), "mention id"),
                    fields.handle(m.get("screen_name"), "mention"),
                )
                for m in listed.get("user_mentions") or ()
            ],
            [(tag.get("text") or "").strip() for tag in listed.get("hashtags") or ()],
            [(url.get("expanded_url") or url.get("url") or "").strip() for url in listed.get("urls") or ()],
        )
    except (AttributeError, TypeError) as error:
        fields.drop("entities", error)
        return None
