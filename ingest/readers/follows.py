"""Follow lists: a follower and a followee in each row, or bare ids as `twarc followers` prints them."""

from collections.abc import Iterator

from ingest.fields.values import account, id_or_handle
from ingest.readers.layouts import Format, columns
from ingest.readers.platforms import on_platform
from ingest.records import Follow, Listed, Origin, Record


def _fits(fields: set[str], origin: Origin) -> bool:
    # With a column of relations, the rows may be retweets and mentions as well.
    return "relation" not in fields and all({end, f"{end}_screen_name"} & fields for end in ("follower", "followee"))


def _pair(row: dict[str, str], origin: Origin) -> Iterator[Record]:
    follow = Follow(
        *(
            account(row[f"{end}_screen_name"], end, True)
            if not row.get(end) and row.get(f"{end}_screen_name")
            else account(row.get(end, ""), end)
            for end in ("follower", "followee")
        )
    )
    yield from on_platform(origin.platform, [follow])


def _listed(row: dict[str, str], origin: Origin) -> Iterator[Record]:
    yield from on_platform(origin.platform, [Listed(id_or_handle(row["account"], "the account"))])


PAIRS = Format(
    "follow list",
    columns(
        follower="follower_id source_id",
        followee="followee_id followed followed_id following following_id friend_id target_id",
        follower_screen_name="follower_handle follower_username",
        followee_screen_name="followee_handle followee_username followed_screen_name followed_handle followed_username",
        relation="edge_type",
    ),
    _fits,
    _pair,
    ids=("follower", "followee"),
    json_name="follow list",
)
LIST = Format(
    "list of accounts", columns(account="id user_id screen_name handle username"), _fits, _listed, ids=("account",)
)
