"""The JSON lines of snscrape and twscrape. They are read as API v1.1's."""

from collections.abc import Iterator

from ingest.fields.entities import status_link
from ingest.readers import v1
from ingest.readers.json_fields import Fields, Json
from ingest.records import BadRecord, Listed, Origin, PassedOver, Record

NAME = "snscrape or twscrape"
_COUNTS = {
    "followers_count": "followersCount",
    "friends_count": "friendsCount",
    "statuses_count": "statusesCount",
    "favourites_count": "favouritesCount",
    "listed_count": "listedCount",
}


def matches(record: Json) -> bool:
    if "_type" in record:
        return str(record["_type"]).startswith("snscrape.")
    return "renderedContent" in record and type(record.get("user")) is dict


def read(record: Json, origin: Origin) -> Iterator[Record]:
    kind, fields = record.get("_type", "twitter.Tweet").removeprefix("snscrape.modules."), Fields(record)
    if kind == "twitter.Tweet":
        if "rawContent" not in record and "content" not in record:
            raise BadRecord("rawContent is missing")
        yield from v1.tweet(_tweet(record, fields), None, True, fields)
    elif kind == "twitter.User":
        account = v1.profile(_user(record), None, fields)
        yield from (account, Listed(account.id))
    else:
        yield PassedOver(f"items of the type {kind[:40]}")
    yield from fields.dropped


def _user(user: Json) -> Json:
    found = {"id_str": user.get("id_str") or user.get("id"), "screen_name": user.get("username")}
    if user.get("followersCount") is None:  # only mentioned
        return found
    counts = {name: user.get(key) for name, key in _COUNTS.items()}
    created = user.get("created")
    # twscrape writes 0 and 1970 for what it was not told, and is no longer told of lists.
    unknown = _COUNTS if str(created).startswith("1970") else ["listed_count"] if "id_str" in user else []
    avatar = user.get("profileImageUrl")
    return found | {
        **{name: count for name, count in counts.items() if count or name not in unknown},
        "name": user.get("displayname"),
        "description": user.get("rawDescription", user.get("description")),
        "location": user.get("location"),
        "url": (user.get("link") or {}).get("tcourl") or user.get("linkTcourl"),
        "created_at": None if unknown is _COUNTS else created,
        "verified": user.get("verified"),
        "verified_type": user.get("blueType"),
        "protected": user.get("protected"),
        "default_profile_image": "default_profile_images" in avatar if avatar else None,
    }


def _tweet(tweet: Json, fields: Fields) -> Json:
    get = tweet.get
    replied_to, retweeted, quoted = (
        fields.object(get(name), name) for name in ("inReplyToUser", "retweetedTweet", "quotedTweet")
    )
    links = [link.get("url") for link in fields.objects(get("links"), "links")] or get("outlinks")
    mentioned = [_user(user) for user in fields.objects(get("mentionedUsers"), "mentionedUsers")]
    permalink = status_link(str(get("url")))  # which no program has rounded
    return {
        "id_str": get("id_str") or (permalink["id"] if permalink else get("id")),
        "user": get("user") and _user(tweet["user"]),
        "full_text": get("rawContent", get("content")),
        "created_at": get("date"),
        "lang": get("lang"),
        "source": get("sourceLabel") or get("source"),
        "retweet_count": get("retweetCount"),
        "favorite_count": get("likeCount"),
        "reply_count": get("replyCount"),
        "quote_count": get("quoteCount"),
        "in_reply_to_status_id": get("inReplyToTweetIdStr") or get("inReplyToTweetId"),
        "in_reply_to_user_id": replied_to.get("id_str") or replied_to.get("id"),
        "in_reply_to_screen_name": replied_to.get("username") or get("inReplyToScreenName"),
        "retweeted_status": retweeted and _tweet(retweeted, fields),
        "quoted_status": quoted and _tweet(quoted, fields),
        "entities": fields.part("hashtags or links", _entities, mentioned, get("hashtags"), links),
    }


def _entities(mentioned: list[Json], tags: list[str] | None, links: list[str] | None) -> Json:
    if isinstance(tags, str) or isinstance(links, str):
        raise BadRecord("hashtags and links are lists")
    return {
        "user_mentions": mentioned,
        "hashtags": [{"text": tag} for tag in tags or ()],
        "urls": [{"url": link} for link in links or ()],
    }
