"""Twitter API v1.1: tweets, users, and the notices of a stream."""

from collections.abc import Iterator
from typing import Any

from ingest.fields.entities import Entities
from ingest.fields.values import by_handle, count, flag, handle, identifier, moment, optional_identifier, text
from ingest.readers import posts
from ingest.readers.posts import NOTHING, Target
from ingest.records import BadRecord, Listed, Origin, PassedOver, Profile, Record

NAME = "API v1.1"
NOTICES = {"delete", "limit", "scrub_geo", "warning", "disconnect", "status_withheld", "user_withheld"}


def matches(record: dict[str, Any]) -> bool:
    return "user" in record or "screen_name" in record or "full_text" in record or _is_notice(record)


def _is_notice(record: dict[str, Any]) -> bool:
    return len(record) == 1 and not NOTICES.isdisjoint(record)


def read(record: dict[str, Any], origin: Origin) -> Iterator[Record]:
    if _is_notice(record):
        yield PassedOver("stream notices")
    elif "text" in record or "full_text" in record or "extended_tweet" in record:
        yield from tweet(record, moment(record.get("created_at"), "created_at"), collected=True)
    elif "user" in record:
        if "id" in record or "id_str" in record:
            raise BadRecord("text is missing")
        # The Bot Repository's form: a profile, and the time it was seen.
        yield profile(record["user"], moment(record.get("created_at"), "created_at"))
    else:
        account = profile(record, None)
        yield from (account, Listed(account.id))
        if record.get("status"):
            yield from tweet(record["status"] | {"user": {"id_str": account.id}}, None, collected=False)


def profile(user: dict[str, Any], observed_at: int | None) -> Profile:
    get = user.get
    return Profile(
        identifier(get("id_str") or get("id"), "user.id_str"),
        not user.keys() <= {"id", "id_str", "screen_name"},  # the API's trim_user leaves only the id
        observed_at,
        handle(get("screen_name"), "user.screen_name"),
        text(get("name"), "user.name"),
        text(get("description"), "user.description"),
        text(get("location"), "user.location") or None,
        text(get("url"), "user.url") or None,
        moment(get("created_at"), "user.created_at"),
        count(get("followers_count"), "user.followers_count"),
        count(get("friends_count"), "user.friends_count"),
        count(get("statuses_count"), "user.statuses_count"),
        count(get("listed_count"), "user.listed_count"),
        count(get("favourites_count"), "user.favourites_count"),
        flag(get("verified"), "user.verified"),
        flag(get("protected"), "user.protected"),
        flag(get("default_profile"), "user.default_profile"),
        flag(get("default_profile_image"), "user.default_profile_image"),
        flag(get("geo_enabled"), "user.geo_enabled"),
        flag(get("profile_use_background_image"), "user.profile_use_background_image"),
        text(get("profile_background_color"), "user.profile_background_color") or None,
        text(get("profile_sidebar_fill_color"), "user.profile_sidebar_fill_color") or None,
        text(get("profile_sidebar_border_color"), "user.profile_sidebar_border_color") or None,
        text(get("profile_background_image_url"), "user.profile_background_image_url") or None,
    )


def _id(record: dict[str, Any], field: str) -> str | None:
    """The string form comes first: the number is often rounded."""
    value = record.get(f"{field}_str") or record.get(field)
    return identifier(value, field) if value else None


def tweet(status: dict[str, Any], observed_at: int | None, collected: bool) -> list[Record]:
    get = status.get
    id = identifier(get("id_str") or get("id"), "id_str")
    if not get("user"):
        raise BadRecord("user is missing")
    author = profile(status["user"], observed_at)
    records: list[Record] = [author]
    extended = get("extended_tweet") or {}
    words = text(extended.get("full_text") or get("full_text") or get("text", get("full_text")), "text")
    if words is None:
        raise BadRecord("text is missing")

    def embedded(field: str) -> Target:
        inner = get(field)
        if not inner:
            return NOTHING
        if inner.get("user") and (inner.get("full_text") or inner.get("text")):
            records.extend(tweet(inner, observed_at, collected=False))
        return Target(_id(inner, "id"), _id(inner.get("user") or {}, "id"))

    retweet = embedded("retweeted_status")
    if retweet.id and not retweet.author:
        retweet = Target(retweet.id, posts.retweeted(words)[0])
    quote = embedded("quoted_status")
    replied_id = _id(status, "in_reply_to_user_id")
    replied_name = handle(get("in_reply_to_screen_name"), "in_reply_to_screen_name")
    if replied_id and replied_name:
        records.append(Profile(replied_id, False, observed_at, replied_name))
    listed = extended.get("entities", get("entities"))
    return records + posts.post(
        id,
        author.id,
        words,
        collected=collected,
        listed=None if listed is None else _entities(listed),
        truncated=bool(flag(get("truncated"), "truncated")) and not extended,
        observed_at=observed_at,
        created_at=moment(get("created_at"), "created_at"),
        lang=text(get("lang"), "lang"),
        source=text(get("source"), "source"),
        counts=(
            count(get("retweet_count"), "retweet_count"),
            count(get("favorite_count"), "favorite_count"),
            count(get("reply_count"), "reply_count"),
            count(get("quote_count"), "quote_count"),
        ),
        reply=Target(_id(status, "in_reply_to_status_id"), replied_id or by_handle(replied_name)),
        quote=quote if quote.id else Target(_id(status, "quoted_status_id")),
        retweet=retweet,
        promoted=get("promoted") is True,
    )


def _entities(listed: dict[str, Any]) -> Entities:
    return Entities(
        [
            (optional_identifier(m.get("id_str") or m.get("id"), "mention id"), handle(m.get("screen_name"), "mention"))
            for m in listed.get("user_mentions") or ()
        ],
        [tag.get("text") or "" for tag in listed.get("hashtags") or ()],
        [url.get("expanded_url") or url.get("url") or "" for url in listed.get("urls") or ()],
    )
