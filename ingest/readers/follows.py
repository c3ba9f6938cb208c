"""Follow lists: a table with a follower and a followee in each row."""

from collections.abc import Iterator

from ingest.records import Follow, Record
from ingest.tables import Columns
from ingest.values import account

NAME = "follow list"

COLUMNS: Columns = {
    "follower": ("follower", "followerid", "sourceid"),
    "followee": ("followee", "followeeid", "followed", "followedid", "following", "followingid", "targetid"),
    "relation": ("relation",),
}
REQUIRED = ("follower", "followee")


def read(row: dict[str, str]) -> Iterator[Record]:
    yield Follow(account(row["follower"], "follower"), account(row["followee"], "followee"))
