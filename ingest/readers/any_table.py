"""Tables of posts and of accounts, under the column names that tools and people usually give them."""

import hashlib
import re
from collections.abc import Iterator

from cypher.schema import PROFILE_FLAGS
from ingest.fields import dates, entities, values
from ingest.fields.entities import Entities
from ingest.fields.values import account, count, flag, handle, identifier, items, moment
from ingest.readers import posts, v1
from ingest.readers.layouts import Format, columns
from ingest.readers.posts import NOTHING, Target
from ingest.records import BadRecord, Listed, Origin, Profile, Record

Row = dict[str, str]
_COLOURS = ("profile_background_color", "profile_sidebar_fill_color", "profile_sidebar_border_color")
_PROFILE = {
    "name": "display_name full_name",
    "description": "bio raw_description profile_description",
    "location": "",
    "followers_count": "follower_count followers num_followers",
    "friends_count": "following_count friends following followings follows_count num_following",
    "statuses_count": "tweet_count tweets_count tweets statuses posts_count",
    "listed_count": "listed",
    **dict.fromkeys((*PROFILE_FLAGS, *_COLOURS, "profile_background_image_url"), ""),
}
_HANDLE = "screen_name username handle user_screen_name from_user"
_SEEN = "crawled_at collected_at collection_time retrieved_at scraped_at updated"


def _of_author(names: str) -> str:
    return " ".join(f"{prefix}_{name}" for name in names.split() for prefix in ("user", "author", "account"))


def profile(row: Row) -> Profile:
    """An account is its id, or else its handle."""
    name = handle(row.get("screen_name"), "screen_name")
    given = row.get("user_id") or row.get("user") or ""
    if given and not row.get("user_id"):
        id = values.id_or_handle(given, "user")
    else:
        id = account(given, "user_id") if given or not name else account(name, "screen_name", True)
    known = {
        field: cell
        for field, cell in row.items()
        if field in (*_PROFILE, "url", "favourites_count", "account_created_at")
        and cell.strip() not in values.EMPTY_CELLS
    }
    if known and "description" in row:
        known.setdefault("description", "")
    fields = known | {
        "id": "0",
        "screen_name": name or (given.lstrip("@") if id.startswith("@") else None),
        "created_at": known.get("account_created_at"),
    }
    return v1.profile(fields, moment(row.get("observed_at"), "observed_at"))._replace(id=id, has_profile=bool(known))


def _target(row: Row, kind: str) -> Target:
    id, author, name = (row.get(f"{kind}_{part}", "") for part in ("id", "user_id", "screen_name"))
    id, author = ("" if cell in ("0", "0.0", "-1") else cell for cell in (id, author))  # other ways to write "none"
    return Target(
        identifier(id, f"{kind}_id") if id else None,
        account(author, f"{kind}_user_id") if author else values.by_handle(handle(name, f"{kind}_screen_name")),
    )


def _retweet(row: Row, id: str) -> Target:
    """The text decides only where no column does: someone who types `RT @name` has written a tweet of their own."""
    target, named = _target(row, "retweet"), posts.retweeted(row["text"].lstrip())[0]
    marked = flag(row.get("is_retweet"), "is_retweet")
    if target == NOTHING and not marked and (marked is False or "retweet_id" in row or not named):
        return NOTHING
    author = target.author or named
    return Target(target.id or (None if author else f"stub:{id}:retweet"), author)


def _entities(row: Row) -> Entities:
    found = entities.from_text(posts.unescape(row["text"]))
    if "mentions" in row:
        named = [
            values.id_or_handle(item, "mentions") for item in items(row["mentions"], "screen_name username id_str id")
        ]
        found = found._replace(mentions=[(None, each[1:]) if each.startswith("@") else (each, None) for each in named])
    if "hashtags" in row:
        found = found._replace(hashtags=[tag for item in items(row["hashtags"], "text tag") for tag in item.split("#")])
    if "urls" in row:
        found = found._replace(urls=items(row["urls"], "expanded_url url", links=True))
    return found


def _time(row: Row) -> int | None:
    """Some tools give the day and the time of day in two columns."""
    day, clock = row.get("created_at"), row.get("time", "")
    if re.fullmatch(r"\d\d?:\d\d(:[\d.]+)?( ?[AaPp][Mm])?", clock):
        return moment(
            dates.as_iso(f"{day[:10]} {clock}", "time", None)
            if day and re.fullmatch(r".{10}(T00:00:00)?", day)
            else day,
            "created_at",
        )
    return moment(day or (clock and dates.as_iso(clock, "time", None)), "created_at")


def read_post(row: Row, origin: Origin) -> Iterator[Record]:
    link = entities.status_link(row.get("permalink", ""))
    if link and link["handle"] not in (None, "i") and not row.get("screen_name"):
        row = row | {"screen_name": link["handle"]}
    author, time = profile(row), _time(row)
    if "id" in row or link or time is None:
        id = identifier(row.get("id") or (link and link["id"]), "id")
    else:
        id = "made:" + hashlib.sha256(f"{author.id} {time} {row['text']}".encode()).hexdigest()[:24]
    retweet, time = _retweet(row, id), dates.sharpened(time, id)
    if not row["text"].strip() and retweet == NOTHING:
        raise BadRecord("text is missing")
    seen = author.observed_at or time
    yield author._replace(observed_at=seen)
    yield from posts.post(
        id,
        author.id,
        row["text"],
        collected=True,
        listed=_entities(row),
        observed_at=seen,
        created_at=time,
        lang=row.get("lang", "").lower(),
        source=row.get("source"),
        counts=tuple(
            count(row.get(name), name) for name in ("retweet_count", "favorite_count", "reply_count", "quote_count")
        ),
        reply=_target(row, "reply"),
        quote=_target(row, "quote"),
        retweet=retweet,
        promoted=flag(row.get("promoted"), "promoted"),
    )


def read_account(row: Row, origin: Origin) -> Iterator[Record]:
    found = profile(row)
    yield from (found._replace(has_profile=True), Listed(found.id))


def _are_posts(fields: set[str], origin: Origin) -> bool:
    has_author = fields & {"user_id", "screen_name", "user", "permalink"}
    return bool("text" in fields and has_author and fields & {"id", "permalink", "created_at", "time"})


def _are_accounts(fields: set[str], origin: Origin) -> bool:
    named = fields & {"user_id", "screen_name", "user"}
    described = fields & _PROFILE.keys() or (len(named) == 2 and not fields & {"label", "account_created_at"})
    return bool(named and described and not fields & {"text", "tweet_id"})


def _targets(kind: str, *stems: str) -> dict[str, str]:
    endings = {
        "id": "status_id_str status_id tweet_id id",
        "user_id": "user_id_str user_id author_id",
        "screen_name": "screen_name username user",
    }
    return {
        f"{kind}_{part}": " ".join(f"{stem}_{ending}" for stem in stems for ending in names.split())
        for part, names in endings.items()
    }


POSTS = Format(
    "table of posts",
    columns(
        id="tweet_id status_id post_id id_str",
        text="full_text raw_content tweet_text text content tweet body message post_text post",
        user_id="user_id_str user_id author_id account_id from_user_id uid",
        screen_name=f"{_HANDLE} {_of_author('screen_name username handle')}",
        user="author account",
        created_at="created_at tweet_created_at tweet_time datetime timestamp timestamp_utc posted_at published_at "
        "publish_date created date tweet_date date_created",
        time="",
        lang="language tweet_language",
        source="client source_label source_name",
        retweet_count="retweets retweets_count reposts repost_count",
        favorite_count="like_count likes likes_count favorites favourites favourite_count",
        reply_count="replies replies_count",
        quote_count="quotes",
        **_targets("reply", "in_reply_to", "reply_to", "replied_to", "to"),
        **_targets("quote", "quoted", "quote"),
        **_targets("retweet", "retweeted", "retweet"),
        is_retweet="",
        mentions="user_mentions mentioned_users mentioned_names mentions_screen_name",
        hashtags="",
        urls="expanded_urls urls_expanded_url links outlinks",
        permalink="tweet_url status_url post_url tweet_link url link",
        promoted="is_promoted is_ad",
        **{field: f"{_of_author(f'{field} {names}')} {names}" for field, names in _PROFILE.items()},
        favourites_count=_of_author("favourites_count favourites"),
        account_created_at=_of_author("created_at created creation_date"),
        observed_at=_SEEN,
    ),
    _are_posts,
    read_post,
    times=("created_at", "account_created_at", "observed_at"),
    texts=("text", "name", "description", "location", "source", "mentions", "hashtags", "urls"),
    ids=("id", "user_id", "reply_id", "quote_id", "retweet_id"),
)
ACCOUNTS = Format(
    "table of accounts",
    columns(
        user_id="user_id_str user_id account_id author_id id_str id uid",
        screen_name=_HANDLE,
        user="account",
        **{field: f"{field} {names} {_of_author(field)}" for field, names in _PROFILE.items()},
        favourites_count="favorites_count favourites likes likes_count",
        url="website",
        account_created_at="created_at created user_created_at joined join_date account_creation_date",
        observed_at=_SEEN,
        # These only tell that the table is something else.
        text="full_text tweet_text",
        tweet_id="status_id post_id retweet_count id",
        label="split",
    ),
    _are_accounts,
    read_account,
    times=("account_created_at", "observed_at"),
    texts=("name", "description", "location"),
    ids=("user_id",),
)
