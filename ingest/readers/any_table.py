"""Reads the rows of posts and of accounts, once it is known which column holds which field."""

import re
from collections.abc import Iterable
from functools import lru_cache

from cypher.schema import PROFILE_FLAGS
from ingest.fields import dates, entities, ids, languages, values
from ingest.fields.entities import Entities
from ingest.fields.permalinks import Permalink, permalink, platform_named
from ingest.readers import platforms, posts, row_accounts
from ingest.readers.layouts import Format, columns
from ingest.readers.other_platforms import mastodon
from ingest.readers.posts import NOTHING, Target
from ingest.readers.row_accounts import COLOURS, Row
from ingest.records import BadRecord, Dropped, Lenient, Listed, Origin, PassedOver, Profile, Record, TableFacts

TELEGRAM_CHANNEL = r"-100\d{10}"  # the form of its id
_COUNTS = ("retweet_count", "favorite_count", "reply_count", "quote_count")
_KINDS = {
    "quote": r"q|(is)?quot(e|ed)(tweet|post|status)?",
    "retweet": r"rt|(is)?(retweet|repost|reblog)(ed)?|retweetwithoutcomment",
    "reply": r"(is)?repl(y|ies|ied)(to)?",
    "advert": r"(ad|advert|promoted)(tweet|post)?",
    "original": r"tweet|post|original(tweet|post)?",
}
_TELLING = {
    kind: ("references", *(f"{kind}_{part}" for part in ("id", "user_id", "screen_name", "users")))
    for kind in ("reply", "quote", "retweet")
}
_MAY_HAVE_LINES = ("mentions", "hashtags", "urls", "reply_text", "quote_text", "retweet_text")
_REFERENCE = re.compile(r"[{<][^{}<>]{1,300}")
_DOTTED_MENTION = re.compile(r"(?<![\w@])@((?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,63})")
_PROFILE = {
    "name": "display_name full_name",
    "description": "bio raw_description profile_description",
    "location": "",
    "followers_count": "follower_count followers num_followers",
    "friends_count": "following_count friends following followings follows_count num_following",
    "statuses_count": "tweet_count tweets_count tweets statuses posts_count",
    "listed_count": "listed",
    **dict.fromkeys((*PROFILE_FLAGS, *COLOURS, "profile_background_image_url"), ""),
}
_HANDLE = "screen_name username handle user_screen_name from_user"
_SEEN = "crawled_at collected_at collection_time retrieved_at scraped_at updated"


def _of_author(names: str) -> str:
    return " ".join(f"{prefix}_{name}" for name in names.split() for prefix in ("user", "author", "account"))


@lru_cache(maxsize=256)
def kind_named(cell: str) -> str | None:
    """What a column of the posts' types says of one."""
    said = [re.sub("[^a-z]", "", part) for part in cell[:100].lower().split(",")]
    return next((kind for kind, words in _KINDS.items() if any(re.fullmatch(words, each) for each in said)), None)


def _post_id(cell: str, field: str) -> str:
    link = permalink(cell)
    return link.id if link else values.identifier(ids.unwrapped(cell), field)


def _target(row: Row, kind: str, own: Permalink | None, facts: TableFacts, optional: Lenient) -> Target:
    if not any(map(row.get, _TELLING[kind])):
        return NOTHING
    cell, author = row.get(f"{kind}_id", ""), row_accounts.named(row, f"{kind}_user", optional)
    users = row.get(f"{kind}_users")
    if cell.startswith("["):
        cell, users = "", cell
    if users and not author:
        author = next((id or values.by_handle(name) for id, name in optional(_listed, users, kind) or ()), None)
    if cell in ("", "0", "0.0", "-1"):  # other ways to write "none"
        for reference in _REFERENCE.findall(row["references"]) if "references" in row else ():
            if kind[:4] in reference and (number := re.search(r"\d{2,30}", reference)):
                return Target(number[0], author)
        return Target(None, author)
    if link := permalink(cell):
        return Target(link.id, author or link.user_id or values.by_handle(link.handle))
    if ids.is_float(cell) and ids.is_rounding_of(cell, first := row.get("thread_id", "")) and len(cell) > 18:
        return Target(first, author)
    id = optional(_post_id, cell, f"{kind}_id")
    if id and own and (own.platform == "telegram" or (own.platform == "reddit" and id.startswith("t1_"))):
        id = f"{own.id.partition('/')[0]}/{id}"
    elif id and kind == "reply" and facts.ids_per_channel:
        id = _in_channel(row, id)
    return Target(id, author)


def _flag(row: Row, field: str, optional: Lenient) -> bool | None:
    return optional(values.flag, row[field], field) if row.get(field) else None


def is_marked_retweet(row: Row) -> bool:
    """By a column, whatever its text."""
    told = row.get("retweet_id", "") not in ("", "0") or row.get("retweet_user_id") or row.get("retweet_screen_name")
    return bool(told or _flag(row, "is_retweet", Lenient()) or kind_named(row.get("kind", "")) == "retweet")


def _targets_of(
    row: Row, id: str, link: Permalink | None, facts: TableFacts, optional: Lenient
) -> tuple[Target, Target, Target, bool]:
    """What it replies to, quotes and retweets, and whether it is a retweet."""
    text, kind = row.get("text", "").lstrip(), kind_named(row.get("kind", ""))
    if row.get("target_id") and not row.get(f"{kind}_id"):
        row = row | {f"{kind}_id": row["target_id"]}
    found = (_target(row, each, link, facts, optional) for each in ("reply", "quote", "retweet"))
    reply, quote, retweet = (NOTHING if target.id == id else target for target in found)  # a way to write "none"
    marked, named = _flag(row, "is_retweet", optional), posts.retweeted(text)[0]
    # The text decides only where no column does: someone who types `RT @name` has written a tweet of their own.
    by_text = named and (facts.rt_is_retweet or (marked is None and "retweet_id" not in row))
    # Some tools flag a quote as a retweet too.
    flagged = kind == "retweet" or (marked and kind != "quote")
    if retweet != NOTHING or flagged or by_text or ids.is_float(row.get("retweet_id", "")):
        original = retweet.id or (reply.id if named and reply.author == named else None)  # as its "parent"
        return NOTHING, NOTHING, Target(original, retweet.author or named), True
    in_thread = row.get("thread_id", "").isdecimal() and row["thread_id"] != id and id.isdecimal()
    lost_id = ids.is_float(row.get("reply_id", ""))
    if reply == NOTHING and (kind == "reply" or in_thread or lost_id or _flag(row, "is_reply", optional)):
        reply = posts.replied_to(text)
    return reply, quote, NOTHING, False


def _listed(cell: str, field: str) -> list[tuple[str | None, str | None]]:
    """Accounts, each as its id and its handle."""
    if "{" in cell[:3]:
        pairs = (
            (
                next((each[key] for key in ("id_str", "id", "did", "user_id") if each.get(key)), None),
                next((each[key] for key in ("screen_name", "username", "userName", "handle") if each.get(key)), ""),
            )
            for each in values.objects(cell)
        )
        listed = ((values.optional_identifier(id, field), row_accounts.handle(str(name))) for id, name in pairs)
        return [each for each in listed if any(each)]
    named = [values.id_or_handle(item, field) for item in values.items(cell, "")]
    return [(None, each[1:]) if each.startswith("@") else (each, None) for each in named]


def _mentions(row: Row, written: Entities, optional: Lenient) -> list[tuple[str | None, str | None]]:
    found = optional(_listed, row["mentions"], "mentions") if "mentions" in row else None
    numbered = optional(_listed, row["mention_ids"], "mentions") if row.get("mention_ids") else None
    if numbered and found and len(numbered) == len(found):
        return [(id, name) for (id, _), (_, name) in zip(numbered, found, strict=True)]
    if not (found := numbered or found):
        # Some tools leave out the accounts that a reply begins with.
        is_complete = found is not None and not row.get("text", "").startswith("@")
        return [] if is_complete else written.mentions
    return found


def _entities(row: Row, platform: str | None, optional: Lenient) -> Entities:
    text = row.get("text", "")
    found = entities.from_text(posts.unescape(text)) if text else Entities([], [], [])
    if platform == "bluesky":
        found = found._replace(mentions=[(None, name) for name in _DOTTED_MENTION.findall(text)])
    if "mentions" in row or "mention_ids" in row:
        found = found._replace(mentions=_mentions(row, found, optional))
    if "hashtags" in row and (tags := optional(_items, row["hashtags"], "hashtags", "text tag name")) is not None:
        found = found._replace(hashtags=[tag for item in tags for tag in item.split("#")])
    if "urls" in row and (urls := optional(_items, row["urls"], "urls", "expanded_url expandedUrl url")) is not None:
        found = found._replace(urls=urls)
    if row.get("resolved_urls"):
        found = found._replace(urls=[url for url in found.urls if "//t.co/" not in url] + row["resolved_urls"].split())
    return found


def _items(cell: str, field: str, keys: str) -> list[str]:
    return values.items(cell, keys, links=field == "urls") if cell else []


def stated_time(row: Row) -> str:
    """Some tools give the day and the time of day in two columns."""
    day, clock = row.get("created_at", ""), row.get("time", "")
    if clock and dates.CLOCK.fullmatch(clock):
        day = re.sub(r"[T ]00:00:00$", "", day)
        return f"{day} {clock}" if day and ":" not in day and not day[:9].isdigit() else day
    return day or clock


def _time(row: Row, id: str | None, is_x: bool, facts: TableFacts, optional: Lenient) -> int | None:
    cell = stated_time(row)
    time = optional(dates.parsed, cell, "created_at", facts.date_order, row.get("zone", "")) if cell else None
    if not id or not is_x:
        return time
    return dates.sharpened(time, id) or (ids.time_of(id) if facts.ids_hold_times else None)


def _own_id(row: Row, link: Permalink | None, facts: TableFacts) -> str | None:
    """None where it has to be made."""
    cell = ids.unwrapped(row.get("id", ""))
    if link and (link.platform != "x" or not cell.isdecimal() or ids.is_rounding_of(cell, link.id)):
        return link.id
    if ids.is_float(cell) or not cell:
        return None
    return _in_channel(row, _post_id(cell, "id")) if facts.ids_per_channel else _post_id(cell, "id")


def _in_channel(row: Row, number: str) -> str:
    """Each channel counts its own messages."""
    id = row.get("user_id", "")
    channel = id if re.fullmatch(TELEGRAM_CHANNEL, id) else row.get("screen_name") or id
    return f"{channel.lstrip('@').lower()}/{number}"


def _platform(row: Row, link: Permalink | None, origin: Origin) -> str | None:
    if link:
        return link.platform
    if cell := row.get("platform"):
        return platform_named(cell) or f"other_{re.sub('[^a-z0-9]', '', cell.lower())[:20]}"
    if row.get("user_id", "").startswith("did:"):
        return "bluesky"
    return origin.platform or origin.table.platform


def read_post(row: Row, origin: Origin) -> Iterable[Record]:
    try:
        return _post(row, origin)
    except BadRecord:
        if kind_named(row.get("kind", "")) != "advert":
            raise
        return [PassedOver("adverts whose cells do not fit the columns")]


def _post(row: Row, origin: Origin) -> Iterable[Record]:
    facts, optional, text = origin.table, Lenient(), row.get("text", "")
    link = permalink(row.get("permalink") or row.get("id", ""))
    if not link and row.get("permalink") and "/" not in row["permalink"] and not ids.time_of(row.get("id", "")):
        raise BadRecord(f"permalink is {row['permalink']!r:.60}, not an address; are the row's cells shifted?")
    platform, id = _platform(row, link, origin), _own_id(row, link, facts)
    if link and link.id == id:
        row = row | {
            "screen_name": _fuller(row_accounts.handle(row.get("screen_name")), link) or row.get("screen_name", ""),
            "user_id": row.get("user_id") or link.user_id or "",
        }
        if link.platform == "bluesky" and link.handle and row["user_id"].startswith("did:"):
            id = link.id.replace(link.handle, row["user_id"], 1)
    if platform not in (None, "x"):
        row = row | {"platform": platform}
    if platform == "mastodon" and text.startswith("<p>"):
        text, links = mastodon.words(text, "text")
        row = row | {"text": text, "urls": " ".join(links)}
    time = _time(row, id or ids.nearly(row.get("id", "")), platform in (None, "x"), facts, optional)
    seen = row_accounts.time(row, "observed_at", facts, optional) or time
    author = row_accounts.profile(row, seen, facts, optional)
    author_id = (author.id or None) if author else origin.author
    if not author and not author_id:
        raise BadRecord("user_id is missing")
    if id is None:
        if not (text or time):
            raise BadRecord("the post has no id, and neither a text nor a time")
        if row.get("id") == "":
            optional.dropped.append(Dropped("id was empty"))
        # A post may have a row for each thing that it shared, but it retweets only one.
        told_apart_by = f" {row['retweet_id']}" if not text and row.get("retweet_id") else ""
        id = "made:" + row_accounts.digest(f"{author_id} {time} {text}{told_apart_by}")
    reply, quote, retweet, is_retweet = _targets_of(row, id, link, facts, optional)
    records: list[Record] = [author] if author and author.id else []
    records += posts.post(
        id,
        author_id,
        text,
        collected=True,
        listed=_entities(row, platform, optional),
        observed_at=seen,
        created_at=time,
        lang=languages.code(row["lang"]) if row.get("lang") else None,
        source=None if row.get("source") in values.EMPTY_CELLS else row.get("source"),
        counts=tuple(optional(values.count, row[name], name) if row.get(name) else None for name in _COUNTS),
        reply=reply,
        quote=quote,
        retweet=retweet,
        is_retweet=is_retweet,
        promoted=_flag(row, "promoted", optional) or kind_named(row.get("kind", "")) == "advert",
        indexed_at=row_accounts.time(row, "indexed_at", facts, optional) if platform == "bluesky" else None,
        items=_shared(row, optional),
        from_table=True,
    )
    for kind, target in (("reply", reply), ("quote", quote), ("retweet", retweet)):
        if target != NOTHING:
            records += _embedded(row, kind, target, seen, facts, optional)
    records += _repost(row, Target(id, author_id), facts, optional)
    return [*platforms.on_platform(platform, records), *optional.dropped]


def _fuller(handle: str | None, link: Permalink) -> str | None:
    """On Mastodon, only the address says which server the handle is on."""
    return link.handle if not handle or (link.platform == "mastodon" and "@" not in handle) else handle


def _shared(row: Row, optional: Lenient) -> list[str] | None:
    found = []
    for field, cell in row.items():
        if cell and field.startswith("item:"):
            listed = (optional(_items, cell, field, "id hash url") or []) if cell[0] == "[" else [cell]
            found += [f"{field[5:]}:{_item_id(each)}" for each in listed]
    return found or None


def _item_id(cell: str) -> str:
    if len(cell) > values.MAX_KEY:
        return row_accounts.digest(cell)
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdecimal() else cell


def _embedded(
    row: Row, kind: str, target: Target, seen: int | None, facts: TableFacts, optional: Lenient
) -> list[Record]:
    """What the row says of the post that it points to, and of that post's author."""
    records: list[Record] = []
    name = row_accounts.handle(row.get(f"{kind}_screen_name"))
    if name and target.author and not target.author.startswith("@"):
        records.append(Profile(target.author, False, seen, name))
    if target.id and (text := row.get(f"{kind}_text", "")).strip() not in values.EMPTY_CELLS:
        time = dates.sharpened(row_accounts.time(row, f"{kind}_created_at", facts, optional), target.id)
        records += posts.post(target.id, target.author, text, collected=False, observed_at=seen, created_at=time)
    return records


def _repost(row: Row, original: Target, facts: TableFacts, optional: Lenient) -> list[Record]:
    """Some tools give a repost as the original's row, with the account that reposted it."""
    if not (row.get("reposter_id") or row.get("reposter_screen_name")):
        return []
    if not (by := row_accounts.named(row, "reposter", optional)):
        return [Dropped("the reposter was not readable")]
    time, id = row_accounts.time(row, "retweet_created_at", facts, optional), row_accounts.digest(f"{by} {original.id}")
    return [
        Profile(by, False, time, row_accounts.handle(row.get("reposter_screen_name"))),
        *posts.post(f"made:{id}", by, "", collected=True, observed_at=time, created_at=time, retweet=original),
    ]


def read_account(row: Row, origin: Origin) -> Iterable[Record]:
    facts, optional = origin.table, Lenient()
    seen = row_accounts.time(row, "observed_at", facts, optional)
    found = row_accounts.required(row_accounts.profile(row, seen, facts, optional))
    records = (found._replace(has_profile=True), Listed(found.id))
    return [*platforms.on_platform(_platform(row, None, origin), records), *optional.dropped]


def _are_posts(fields: set[str], origin: Origin) -> bool:
    has_author = origin.author or fields & {"user_id", "screen_name", "user", "permalink", "name"}
    return bool(has_author and fields & {"text", "created_at", "permalink"})


def _are_accounts(fields: set[str], origin: Origin) -> bool:
    named = fields & {"user_id", "screen_name", "user"}
    described = fields & _PROFILE.keys() or (len(named) == 2 and not fields & {"label", "account_created_at"})
    return bool(named and described and not fields & {"text", "tweet_id"})


def _targets(kind: str, *stems: str) -> dict[str, str]:
    endings = {
        "id": "status_id_str status_id tweet_id id",
        "user_id": "user_id_str user_id author_id",
        "screen_name": "screen_name username user",
        **dict.fromkeys(("users", "text", "created_at"), ""),
    }
    return {
        f"{kind}_{part}": " ".join(f"{stem}_{ending}" for stem in stems for ending in names.split())
        for part, names in endings.items()
    }


POSTS = Format(
    "table of posts",
    columns(
        id="tweet_id status_id post_id id_str content_id",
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
        **dict.fromkeys(("is_retweet", "is_reply", "is_quote", "kind", "references", "thread_id"), ""),
        **dict.fromkeys(("reposter_id", "reposter_screen_name", "mention_ids", "zone", "indexed_at"), ""),
        **dict.fromkeys(("platform", "paid"), ""),
        target_id="",
        mentions="user_mentions mentioned_users mentioned_names mentions_screen_name",
        hashtags="",
        urls="expanded_urls urls_expanded_url links outlinks",
        permalink="tweet_url status_url post_url tweet_link url link",
        promoted="is_promoted is_ad",
        **{field: f"{_of_author(f'{field} {names}')} {names}" for field, names in _PROFILE.items()},
        favourites_count=_of_author("favourites_count favourites"),
        url="user_url",
        account_created_at=_of_author("created_at created creation_date"),
        observed_at=_SEEN,
    ),
    _are_posts,
    read_post,
    times=("created_at", "account_created_at", "observed_at"),
    texts=("text", "name", "description", "location", "source", *_MAY_HAVE_LINES),
    ids=("id", "user_id", "reply_id", "quote_id", "retweet_id"),
    lenient=True,
    json_name="JSON records of posts",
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
        platform="",
        paid="",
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
    lenient=True,
    json_name="JSON records of accounts",
)
