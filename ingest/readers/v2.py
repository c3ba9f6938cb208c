"""Twitter API v2: its pages, the flat posts and users of `twarc2 flatten`, and academictwitteR's files.

X now spells `tweet` as `post` and `retweet` as `repost` in the names of fields. Both spellings are read.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from cypher.errors import Option
from ingest.fields import values
from ingest.fields.entities import Entities
from ingest.readers import posts
from ingest.readers.json_fields import Fields, Json, each, holds_a_post, is_number
from ingest.readers.posts import NOTHING, Target
from ingest.records import BadRecord, Follow, Listed, Origin, PassedOver, Post, Profile, Record

NAME = "API v2"
# Responses that hold no posts or accounts, each with the fields that identify it.
_OTHER_RESPONSES = (
    ({"tweet_count", "start"}, "tweet counts"),
    ({"post_count", "start"}, "tweet counts"),
    ({"member_count", "name"}, "lists"),
    ({"owner_id", "name"}, "lists"),
    ({"action", "reason"}, "compliance events"),
    ({"resource_type", "title", "detail"}, "errors of the API"),
)
_V2_ONLY_KEYS = {"public_metrics", "__twarc"} | {
    name.format(word) for name in ("referenced_{}s", "edit_history_{}_ids", "note_{}") for word in ("tweet", "post")
}
POST_KEYS = _V2_ONLY_KEYS | {
    *"_id id text author_id created_at lang source conversation_id in_reply_to_user_id entities attachments".split(),
    *"geo context_annotations possibly_sensitive reply_settings withheld edit_controls display_text_range".split(),
}
USER_KEYS = {
    *"_id id username name description location url created_at verified verified_type protected entities".split(),
    *"profile_image_url public_metrics pinned_tweet_id pinned_post_id withheld __twarc".split(),
}
_INCLUDES = {"users", "tweets", "posts", "places", "media", "polls"}


def matches(record: Json) -> bool:
    if "id" in record or "author_id" in record:
        return _is_post(record) or _is_user(record) or _other_response(record) is not None
    if "data" not in record:
        is_empty_page = record.keys() <= {"errors", "meta", "__twarc"} and bool(record.keys() & {"errors", "meta"})
        return is_empty_page or _is_includes(record) or _other_response(record) is not None
    if not isinstance(data := record["data"] or [], list | dict):
        return False
    if "__twarc" in record or (type(record.get("includes")) is dict and _INCLUDES & record["includes"].keys()):
        return True
    items = data[:20] if isinstance(data, list) else [data]
    if not any(items):
        return record.keys() <= {"data", "meta", "errors"}
    items = [item for item in items if type(item) is dict]
    # Unless it is asked for more, the API gives a post only its id and text.
    is_bare = "meta" in record and any(item.keys() <= POST_KEYS and is_number(item.get("id")) for item in items)
    return is_bare or any(_is_post(item) or _is_user(item) or _other_response(item) for item in items)


def _is_post(record: Json) -> bool:
    if "author_id" not in record:
        author = record.get("author")
        is_nameless = record.keys() <= POST_KEYS or (type(author) is dict and {"id", "username"} <= author.keys())
        return "text" in record and is_nameless and _has_own_fields(record)
    if record.keys() <= POST_KEYS:
        return _has_own_fields(record) or is_number(record.get("id") or record["author_id"])
    return "text" in record and _has_own_fields(record)


def _has_own_fields(record: Json) -> bool:
    return any(isinstance(record.get(key), list | dict) for key in _V2_ONLY_KEYS)


def _is_user(record: Json) -> bool:
    if "username" not in record or holds_a_post(record):
        return False
    has_counts = type(metrics := record.get("public_metrics")) is dict and "followers_count" in metrics
    return has_counts or ("name" in record and record.keys() <= USER_KEYS and is_number(record.get("id")))


def _is_includes(record: Json) -> bool:
    """academictwitteR writes a page's `includes` to a file of their own."""
    if not record.keys() <= _INCLUDES or type(record.get("users")) is not list:
        return False
    found = record.get("tweets") or record.get("posts") or []
    has_users = any(type(item) is dict and _is_user(item) for item in record["users"][:20])
    return has_users and type(found) is list and all(type(item) is dict and _is_post(item) for item in found[:1])


def _other_response(item: Json) -> str | None:
    return None if "text" in item else next((what for keys, what in _OTHER_RESPONSES if keys <= item.keys()), None)


def read(record: Json, origin: Origin) -> Iterator[Record]:
    fields = Fields(record)
    yield from _read(record, origin, fields)
    yield from fields.dropped


def _read(record: Json, origin: Origin, fields: Fields) -> Iterator[Record]:
    is_page = "id" not in record and not record.keys().isdisjoint(("data", "errors", "meta", "users"))
    data = record.get("data") or [] if is_page else record
    includes = fields.object(record.get("includes"), "includes")
    if is_page and "users" in record:
        includes = record
        if not re.search("users|includes", origin.stem):  # someone's own pair of lists, whose posts they collected
            data, includes = record.get("tweets") or record.get("posts") or [], {"users": record["users"]}
    items = data if isinstance(data, list) else [data]
    users = fields.objects(includes.get("users"), "includes.users")
    others = fields.objects(includes.get("tweets") or includes.get("posts"), "includes.tweets")
    twarc = fields.object(record.get("__twarc"), "__twarc")
    retrieved_at = fields.time(twarc.get("retrieved_at"), "__twarc.retrieved_at")
    follows = re.search(r"/2/users/(\d+)/(followers|following)\b", str(twarc.get("url")))
    # Early mentions carry no id. The page's own users settle them, even if the handle later changed hands.
    ids = {str(account.get("username")).lower(): account.get("id") for account in users}
    for item in (*items, *others):
        if type(item) is dict:
            fields.edits(_edit_history(item))

    def top_level(item: Json) -> Iterator[Record]:
        if "text" in item or "author_id" in item:
            *embedded, post = tweet(item, retrieved_at, ids, fields, collected=True)
            assert isinstance(post, Post)
            if not (author := post.author or origin.author):
                raise BadRecord(
                    "author_id is missing; ask the API for it with expansions=author_id, or give ", Option("author")
                )
            yield from (*embedded, post._replace(author=author))
        elif "username" in item:
            account, *pinned = user(item, retrieved_at, fields)
            assert isinstance(account, Profile)
            yield from (account, *pinned)
            if follows:
                pair = (account.id, values.identifier(follows[1], "the id in __twarc.url"))
                yield Follow(*pair) if follows[2] == "followers" else Follow(*reversed(pair))
            else:
                yield Listed(account.id)
        elif other := _other_response(item):
            yield PassedOver(other)
        else:
            raise BadRecord("neither a post nor a user")

    if not is_page:
        yield from top_level(record)
        return
    if not items and not users:
        yield PassedOver("pages without results")
    found = list(each(top_level, items, "data"))
    yield from found
    seen = retrieved_at or max((r.observed_at for r in found if isinstance(r, Post) and r.observed_at), default=None)
    yield from each(partial(user, observed_at=seen, fields=fields), users, "includes.users")
    yield from each(partial(tweet, observed_at=seen, ids=ids, fields=fields), others, "includes.tweets")


def user(account: Json, observed_at: int | None, fields: Fields) -> list[Record]:
    """A profile, and then the posts that it holds."""
    get, text, count = account.get, fields.text, fields.count
    metrics = fields.object(get("public_metrics"), "public_metrics")
    avatar = text(get("profile_image_url"), "profile_image_url")
    name = fields.handle(get("username"), "username")
    id = fields.account_id(get("id"), "user id", name)
    found: list[Record] = [
        Profile(
            id,
            True,
            observed_at,
            name,
            text(get("name"), "name"),
            text(get("description"), "description"),
            text(get("location"), "location") or None,
            text(get("url"), "url") or None,
            fields.time(get("created_at"), "the user's created_at"),
            count(metrics.get("followers_count"), "followers_count"),
            count(metrics.get("following_count"), "following_count"),
            count(metrics.get("tweet_count", metrics.get("post_count")), "tweet_count"),
            count(metrics.get("listed_count"), "listed_count"),
            count(metrics.get("like_count"), "like_count"),
            fields.verified(get("verified"), get("verified_type")),
            fields.flag(get("protected"), "protected"),
            default_profile_image="default_profile_images" in avatar if avatar else None,
        )
    ]
    if "text" in (pinned := fields.object(get("pinned_tweet") or get("pinned_post"), "pinned_tweet")):
        found += fields.part("pinned_tweet", tweet, {"author_id": id} | pinned, observed_at, {}, fields) or ()
    return found


def _edit_history(post: Json) -> Any:
    return post.get("edit_history_tweet_ids") or post.get("edit_history_post_ids")


def tweet(post: Json, observed_at: int | None, ids: Json, fields: Fields, collected: bool = False) -> list[Record]:
    """The records of a post, with the post itself last. Without `observed_at`, it counts as seen when written."""
    get, count = post.get, fields.count
    note = fields.object(get("note_tweet") or get("note_post"), "note_tweet")
    if "text" not in post and "text" not in note:
        raise BadRecord("text is missing")
    words, listed = values.text(get("text"), "text") or "", _entities(get("entities"), ids, fields)
    if long := values.text(note.get("text"), "text"):
        words, listed = posts.with_leading_mentions(long, _entities(note.get("entities"), ids, fields), words, listed)
    written, profile = get("created_at"), fields.object(get("author"), "author")
    id = fields.post_id(get("id"), "id", written, words, get("author_id"), profile.get("username"))
    created_at, version = fields.dated(id, written, _edit_history(post))
    if collected and not observed_at:
        observed_at = (fields.time(written, "created_at") if version else None) or created_at

    records: list[Record] = []
    # Many scripts put the author's handle beside the API's own fields.
    name = fields.handle(profile.get("username") or get("username") or get("author_username"), "username")
    author = fields.id(get("author_id") or profile.get("id"), "author_id") or values.by_handle(name)
    if author and name:
        records.append(Profile(author, False, observed_at, name))
    lists = (body["entities"].get("mentions") for body in (post, note) if type(body.get("entities")) is dict)
    mentioned = [account for found in lists if type(found) is list for account in found]
    for account in (profile, get("in_reply_to_user"), *mentioned):
        if type(account) is dict and "id" in account and ("name" in account or "public_metrics" in account):
            records += fields.part("an embedded user", user, account, observed_at, fields) or ()

    targets = {}
    for target in fields.objects(get("referenced_tweets") or get("referenced_posts"), "referenced_tweets"):
        if "text" in target:
            records += fields.part("referenced_tweets", tweet, target, observed_at, ids, fields) or ()
        targets[str(target.get("type")).replace("reposted", "retweeted")] = Target(
            fields.id(target.get("id"), "referenced_tweets.id"),
            fields.id(target.get("author_id"), "referenced_tweets.author_id"),
        )
    reply = targets.get("replied_to", NOTHING)
    reply = Target(reply.id, reply.author or fields.id(get("in_reply_to_user_id"), "in_reply_to_user_id"))
    metrics = fields.object(get("public_metrics"), "public_metrics")
    return records + posts.post(
        id,
        author,
        words,
        collected=collected,
        listed=listed,
        observed_at=observed_at,
        created_at=created_at,
        lang=fields.text(get("lang"), "lang"),
        source=fields.text(get("source"), "source"),
        counts=(
            count(metrics.get("retweet_count", metrics.get("repost_count")), "retweet_count"),
            count(metrics.get("like_count"), "like_count"),
            count(metrics.get("reply_count"), "reply_count"),
            count(metrics.get("quote_count"), "quote_count"),
        ),
        reply=reply,
        quote=targets.get("quoted", NOTHING),
        retweet=posts.with_retweeted_author(targets.get("retweeted", NOTHING), reply, words),
        is_retweet="retweeted" in targets,
        version=version,
        first_ids=fields.first_ids,
    )


def _entities(listed: Any, ids: Json, fields: Fields) -> Entities | None:
    """The listed mentions, hashtags and links. None if they must be found in the text."""
    if listed is None:
        return None
    try:
        mentions = []
        for mention in listed.get("mentions") or ():
            name = fields.handle(mention.get("username"), "mention")
            mentions.append((fields.id(mention.get("id") or ids.get((name or "").lower()), "mention id"), name))
        return Entities(
            mentions,
            [(tag.get("tag") or "").strip() for tag in listed.get("hashtags") or ()],
            [
                (url.get("unwound_url") or url.get("expanded_url") or url.get("url") or "").strip()
                for url in listed.get("urls") or ()
                if not url.get("media_key")
            ],
        )
    except (AttributeError, TypeError) as error:
        fields.drop("entities", error)
        return None
