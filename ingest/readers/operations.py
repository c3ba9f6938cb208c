"""Twitter's information-operations archive. Being in it means "attributed to an operation", so it brings no labels."""

from collections.abc import Iterator
from dataclasses import replace

from ingest.readers import any_table
from ingest.readers.layouts import columns
from ingest.records import Origin, Record


def _fits(fields: set[str], origin: Origin) -> bool:
    return {"user_id", "screen_name", "name"} <= fields and ("id" in fields) == ("text" in fields)


def _read(row: dict[str, str], origin: Origin) -> Iterator[Record]:
    # Small accounts are hashed, and the hash is repeated as their handle and name.
    row = row | {name: "" for name in ("screen_name", "name") if row[name] == row["user_id"]}
    yield from any_table.read_post(row, origin) if "id" in row else any_table.read_account(row, origin)


_NAMES = {
    "id": "tweetid",
    "text": "tweet_text",
    "user_id": "userid",
    "screen_name": "user_screen_name",
    "name": "user_display_name",
    "description": "user_profile_description",
    "location": "user_reported_location",
    "url": "user_profile_url",
    "followers_count": "follower_count",
    "friends_count": "following_count",
    "account_created_at": "account_creation_date",
    "created_at": "tweet_time",
    "lang": "tweet_language",
    "source": "tweet_client_name",
    "reply_id": "in_reply_to_tweetid",
    "reply_user_id": "in_reply_to_userid",
    "quote_id": "quoted_tweet_tweetid",
    "retweet_id": "retweet_tweetid",
    "retweet_user_id": "retweet_userid",
    "favorite_count": "like_count",
    "mentions": "user_mentions",
    **{name: name for name in ("is_retweet", "retweet_count", "reply_count", "quote_count", "hashtags", "urls")},
}
# These names only, or any table of posts would be taken for this one.
_COLUMNS = {field: names[:1] for field, names in columns(**_NAMES).items()}
FORMAT = replace(any_table.POSTS, name="information operations", columns=_COLUMNS, fits=_fits, read=_read)
