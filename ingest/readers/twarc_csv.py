"""The tables of twarc-csv. A row is folded back into the API v2 object that it was flattened from."""

import json
from collections.abc import Iterator
from typing import Any

from ingest.fields.entities import status_link
from ingest.readers import v2
from ingest.readers.layouts import Format, plain_name
from ingest.records import BadRecord, Lenient, Origin, Record

_USER = (
    "id username name description location url created_at verified verified_type protected profile_image_url "
    "public_metrics.followers_count public_metrics.following_count public_metrics.tweet_count "
    "public_metrics.listed_count public_metrics.like_count"
).split()
_TARGETS = {"replied_to": "in_reply_to", "quoted": "quoted", "retweeted": "retweeted"}
_POST = [
    *"id author_id text created_at lang source referenced_tweets edit_history_tweet_ids".split(),
    *"entities.mentions entities.hashtags entities.urls".split(),
    *(f"public_metrics.{name}_count" for name in ("retweet", "like", "reply", "quote")),
    *(
        name
        for kind, stem in _TARGETS.items()
        for name in (f"referenced_tweets.{kind}.id", f"{stem}_user_id", f"{stem}_username")
    ),
    *(f"author.{name}" for name in _USER),
]
_REQUEST = ["__twarc.retrieved_at", "__twarc.url"]
_TEXTS = ("text", "name", "description", "location", "author.name", "author.description", "author.location")
_TIMES = ("created_at", "author.created_at", "__twarc.retrieved_at")


def _json(cell: str, field: str) -> Any:
    try:
        return json.loads(json.dumps(json.loads(cell), ensure_ascii=False).encode(errors="replace"))
    except ValueError:
        raise BadRecord(f"{field} is {cell!r:.60}, not JSON") from None


def _nested(row: dict[str, str], optional: Lenient) -> dict[str, Any]:
    """--json-encode-all puts every text in quotes, and the layout of 2021 some. Otherwise a newline is a plain \\n."""
    encoded = row["id"].startswith('"') or "referenced_tweets" in row
    found: dict[str, Any] = {}
    for field, cell in row.items():
        value: Any = cell.replace("\\n", "\n") if field in _TEXTS else cell
        is_list = field.startswith("entities.") or field in ("referenced_tweets", "edit_history_tweet_ids")
        if cell and (is_list or (encoded and cell[0] == cell[-1] == '"')):
            value = _json(cell, field) if field in ("id", "text") else optional(_json, cell, field)
        if value or field.endswith("description"):
            *parents, last = field.replace("referenced_tweets.", "targets.").split(".")
            holder = found
            for parent in parents:
                holder = holder.setdefault(parent, {})
            holder[last] = value
    return found


def _post(row: dict[str, str], origin: Origin) -> Iterator[Record]:
    optional = Lenient()
    tweet: dict[str, Any] = {"text": ""} | _nested(row, optional)
    if "id" not in tweet.get("author", {}):
        tweet.pop("author", None)
    listed = tweet.setdefault("entities", {})
    for kind, key in (("mentions", "username"), ("hashtags", "tag"), ("urls", "url")):
        listed[kind] = [{key: item} if isinstance(item, str) else item for item in listed.get(kind) or () if item]
    # Mentions have no ids here, but the row may tell some.
    ids = {tweet.get(f"{stem}_username", "").lower(): tweet.get(f"{stem}_user_id") for stem in _TARGETS.values()}
    names = [(each.get("id"), each["username"].lstrip("@")) for each in listed["mentions"]]
    listed["mentions"] = [{"id": id or ids.get(name.lower()), "username": name} for id, name in names]
    targets = tweet.pop("targets", {})
    tweet.setdefault(
        "referenced_tweets",
        [
            target | {"type": kind, "author_id": tweet.get(f"{_TARGETS[kind]}_user_id")}
            for kind, target in targets.items()
        ],
    )
    name = tweet.get("retweeted_username")
    if "retweeted" in targets and not tweet["text"].startswith(f"RT @{name}: " if name else "RT @"):
        # By default a retweet's row has the original's text, entities and counts.
        tweet["text"] = f"RT @{name}: {tweet['text']}" if name else tweet["text"]
        if listed["urls"] and status_link(listed["urls"][-1].get("url") or ""):  # the original quotes that tweet
            listed["urls"].pop()
        tweet["public_metrics"] = {"retweet_count": tweet.get("public_metrics", {}).get("retweet_count")}
    yield from (*v2.read({"id": None} | tweet, origin), *optional.dropped)


def _user(row: dict[str, str], origin: Origin) -> Iterator[Record]:
    optional = Lenient()
    yield from (*v2.read({"id": None} | _nested(row, optional), origin), *optional.dropped)


def _are_posts(fields: set[str], origin: Origin) -> bool:
    return {"id", "text", "author_id", "author.username", "author.id"} <= fields


def _are_users(fields: set[str], origin: Origin) -> bool:
    return {"id", "username", "public_metrics.followers_count"} <= fields


POSTS, USERS = (
    Format("twarc-csv", {name: (plain_name(name),) for name in names + _REQUEST}, fits, read, _TIMES, _TEXTS, ("id",))
    for names, fits, read in ((_POST, _are_posts, _post), (_USER, _are_users, _user))
)
