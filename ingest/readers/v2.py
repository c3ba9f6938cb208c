"""Twitter API v2: pages as the API and twarc2 give them, and the flat posts and users of `twarc2 flatten`."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from ingest.fields.entities import Entities
from ingest.fields.values import count, flag, handle, identifier, moment, optional_identifier, text
from ingest.readers import posts
from ingest.readers.posts import NOTHING, Target
from ingest.records import MALFORMED, BadRecord, Follow, Listed, Origin, PassedOver, Post, Profile, Record, reason

NAME = "API v2"
Json = dict[str, Any]
MAX_BAD_ITEMS = 100_000  # in one page, whose items are all held at once

# Answers of the same API that hold no posts or accounts, by a field that only they have.
OTHER_ANSWERS = {
    "tweet_count": "tweet counts",
    "member_count": "lists",
    "owner_id": "lists",
    "action": "compliance events",
}


def matches(record: Json) -> bool:
    return (
        "author_id" in record
        or ("username" in record and ("public_metrics" in record or "name" in record))
        or ("action" in record and "reason" in record)
        or _is_page(record)
    )


def _is_page(record: Json) -> bool:
    return "id" not in record and (
        isinstance(record.get("data"), list | dict) or "errors" in record or "meta" in record
    )


def read(record: Json, origin: Origin) -> Iterator[Record]:
    is_page = _is_page(record)
    data = record.get("data") or [] if is_page else record
    items = data if isinstance(data, list) else [data]
    includes = record.get("includes") or {}
    twarc = record.get("__twarc") or {}
    retrieved_at = moment(twarc.get("retrieved_at"), "__twarc.retrieved_at")
    follows = re.search(r"/2/users/(\d+)/(followers|following)\b", twarc.get("url") or "")
    # Early mentions carry no id. The page's own users settle them, even if the handle later changed hands.
    ids = {str(each.get("username")).lower(): each.get("id") for each in includes.get("users") or ()}

    def top_level(item: Json) -> Iterator[Record]:
        if "text" in item or "author_id" in item:
            yield from tweet(item, retrieved_at or time_of(item), ids, collected=True)
        elif "username" in item:
            yield from user(item, retrieved_at)
            if follows:
                pair = (identifier(item["id"], "id"), identifier(follows[1], "the id in __twarc.url"))
                yield Follow(*pair) if follows[2] == "followers" else Follow(*reversed(pair))
            else:
                yield Listed(identifier(item["id"], "id"))
        elif other := next((what for field, what in OTHER_ANSWERS.items() if field in item), None):
            yield PassedOver(other)
        else:
            raise BadRecord("neither a post nor a user")

    if not is_page:
        yield from top_level(record)
        return
    if not items:
        yield PassedOver("pages without results")
    found = list(_each(top_level, items, "data"))
    yield from found
    seen = retrieved_at or max((r.observed_at for r in found if isinstance(r, Post) and r.observed_at), default=None)
    yield from _each(partial(user, observed_at=seen), includes.get("users") or [], "includes.users")
    yield from _each(partial(tweet, observed_at=seen, ids=ids), includes.get("tweets") or [], "includes.tweets")


def time_of(post: Json) -> int | None:
    return moment(post.get("created_at"), "created_at")


def _each(read_item: Callable[[Json], Iterator[Record]], items: list[Json], where: str) -> Iterator[Record]:
    """One bad item does not cost its page."""
    bad = 0
    for index, item in enumerate(items):
        try:
            yield from list(read_item(item))
        except MALFORMED as error:
            if (bad := bad + 1) > MAX_BAD_ITEMS:
                raise BadRecord(f"{where} is over the limit of {MAX_BAD_ITEMS:,} bad items") from None
            yield BadRecord(f"{where}[{index}]: {reason(error)}")


def user(account: Json, observed_at: int | None) -> Iterator[Record]:
    metrics = account.get("public_metrics") or {}
    avatar = text(account.get("profile_image_url"), "profile_image_url")
    yield Profile(
        identifier(account.get("id"), "user id"),
        True,
        observed_at,
        handle(account.get("username"), "username"),
        text(account.get("name"), "name"),
        text(account.get("description"), "description"),
        text(account.get("location"), "location") or None,
        text(account.get("url"), "url") or None,
        moment(account.get("created_at"), "the user's created_at"),
        count(metrics.get("followers_count"), "followers_count"),
        count(metrics.get("following_count"), "following_count"),
        count(metrics.get("tweet_count"), "tweet_count"),
        count(metrics.get("listed_count"), "listed_count"),
        count(metrics.get("like_count"), "like_count"),
        flag(account.get("verified"), "verified"),
        flag(account.get("protected"), "protected"),
        default_profile_image="default_profile_images" in avatar if avatar else None,
    )
    if "text" in (account.get("pinned_tweet") or {}):
        yield from tweet(account["pinned_tweet"], observed_at, {})


def tweet(post: Json, observed_at: int | None, ids: dict[str, Any], collected: bool = False) -> Iterator[Record]:
    get = post.get
    body = get("note_tweet") or post
    words = text(body.get("text"), "text")
    if words is None:
        raise BadRecord("text is missing")
    author = get("author_id") or (get("author") or {}).get("id")
    if collected and not author:
        raise BadRecord("author_id is missing; ask the API for it with expansions=author_id")
    listed = body.get("entities")
    mentions = (listed or {}).get("mentions") or []
    for account in (get("author"), get("in_reply_to_user"), *mentions):
        if account and "id" in account and ("name" in account or "public_metrics" in account):
            yield from user(account, observed_at)

    targets = {}
    for target in get("referenced_tweets") or ():
        if "text" in target:
            yield from tweet(target, observed_at, ids)
        targets[target.get("type")] = Target(
            identifier(target.get("id"), "referenced_tweets.id"),
            optional_identifier(target.get("author_id"), "referenced_tweets.author_id"),
        )
    reply, retweet = targets.get("replied_to", NOTHING), targets.get("retweeted", NOTHING)
    if retweet.id and not retweet.author:
        retweet = Target(retweet.id, posts.retweeted(words)[0])
    metrics = get("public_metrics") or {}
    yield from posts.post(
        identifier(get("id"), "id"),
        optional_identifier(author, "author_id"),
        words,
        collected=collected,
        listed=None if listed is None else _entities(listed, ids),
        observed_at=observed_at,
        created_at=time_of(post),
        lang=text(get("lang"), "lang"),
        source=text(get("source"), "source"),
        counts=(
            count(metrics.get("retweet_count"), "retweet_count"),
            count(metrics.get("like_count"), "like_count"),
            count(metrics.get("reply_count"), "reply_count"),
            count(metrics.get("quote_count"), "quote_count"),
        ),
        reply=Target(reply.id, reply.author or optional_identifier(get("in_reply_to_user_id"), "in_reply_to_user_id")),
        quote=targets.get("quoted", NOTHING),
        retweet=retweet,
    )


def _entities(listed: Json, ids: dict[str, Any]) -> Entities:
    mentions = []
    for mention in listed.get("mentions") or ():
        name = handle(mention.get("username"), "mention")
        mentions.append((optional_identifier(mention.get("id") or ids.get((name or "").lower()), "mention id"), name))
    return Entities(
        mentions,
        [tag.get("tag") or "" for tag in listed.get("hashtags") or ()],
        [
            url.get("unwound_url") or url.get("expanded_url") or url.get("url") or ""
            for url in listed.get("urls") or ()
            if not url.get("media_key")
        ],
    )
