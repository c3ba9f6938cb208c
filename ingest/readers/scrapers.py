"""The JSON lines of snscrape and twscrape. They are read as API v1.1's."""

from collections.abc import Iterator
from typing import Any

from ingest.fields.values import moment
from ingest.readers import v1
from ingest.records import Listed, Origin, PassedOver, Record

NAME = "snscrape or twscrape"
Json = dict[str, Any]
_COUNTS = {
    "followers_count": "followersCount",
    "friends_count": "friendsCount",
    "statuses_count": "statusesCount",
    "favourites_count": "favouritesCount",
    "listed_count": "listedCount",
}


def matches(record: Json) -> bool:
    return ("_type" in record and str(record["_type"]).startswith("snscrape.")) or "renderedContent" in record


def read(record: Json, origin: Origin) -> Iterator[Record]:
    kind = record.get("_type", "twitter.Tweet").removeprefix("snscrape.modules.")
    if kind == "twitter.Tweet":
        yield from v1.tweet(_tweet(record), moment(record.get("date"), "date"), collected=True)
    elif kind == "twitter.User":
        account = v1.profile(_user(record), None)
        yield from (account, Listed(account.id))
    else:
        yield PassedOver(f"items of the type {kind[:40]}")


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
        "protected": user.get("protected"),
        "default_profile_image": "default_profile_images" in avatar if avatar else None,
    }


def _tweet(tweet: Json) -> Json:
    get, replied_to = tweet.get, tweet.get("inReplyToUser") or {}
    links = [link.get("url") for link in get("links") or ()] or get("outlinks") or []
    return {
        "id_str": get("id_str") or get("id"),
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
        "retweeted_status": get("retweetedTweet") and _tweet(tweet["retweetedTweet"]),
        "quoted_status": get("quotedTweet") and _tweet(tweet["quotedTweet"]),
        "entities": {
            "user_mentions": [_user(user) for user in get("mentionedUsers") or ()],
            "hashtags": [{"text": tag} for tag in get("hashtags") or ()],
            "urls": [{"url": link} for link in links],
        },
    }
