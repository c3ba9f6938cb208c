"""Reads the rows of posts and of accounts, once it is known which column holds which field."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ingest.fields import dates, entities, ids, languages, literals, sites, values
from ingest.fields.entities import Entities
from ingest.fields.permalinks import Permalink, permalink
from ingest.readers import platforms, posts, row_accounts
from ingest.readers.layouts import Columns, Format, columns
from ingest.readers.other_platforms import mastodon, reddit
from ingest.readers.posts import NOTHING, Target
from ingest.readers.row_accounts import Row
from ingest.records import BadRecord, Dropped, Follow, Lenient, Listed, Origin, PassedOver, Profile, Record, TableFacts

LISTS = ("urls", "hashtags", "mentions", "resolved_urls")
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
_HTML = re.compile(r"^<p>|<br ?/?>|<a href=|&#\d+;|&quot;")
_CLOSED_HASHTAG = re.compile(r"#([^#\n]{1,100})#")  # as on Weibo
_ON_REDDIT = {
    "urls": "url",
    "permalink": "permalink",
    "favorite_count": "score",
    "reply_count": "num_comments",
    "retweet_count": "num_crossposts",
    "retweet_id": "crosspost_parent",
}
PROFILE = tuple(row_accounts.DETAILS)


@lru_cache(maxsize=256)
def kind_named(cell: str) -> str | None:
    """What a column of the posts' types says of one."""
    said = [re.sub("[^a-z]", "", part) for part in cell[:100].lower().split(",")]
    return next((kind for kind, words in _KINDS.items() if any(re.fullmatch(words, each) for each in said)), None)


def _post_id(cell: str, field: str) -> str:
    link = permalink(cell)
    return link.id if link else values.identifier(ids.unwrapped(cell), field)


def _target(row: Row, kind: str, own: Permalink | None, optional: Lenient) -> Target:
    if not any(map(row.get, _TELLING[kind])):
        return NOTHING
    cell, author = row.get(f"{kind}_id", ""), row_accounts.named(row, f"{kind}_user", optional)
    users = row.get(f"{kind}_users")
    if cell.startswith("["):
        cell, users = "", cell
    if users and not author:
        author = next((id or values.by_handle(name) for id, name in optional(_listed, users, kind) or ()), None)
    if cell in row_accounts.NO_ID:
        for reference in _REFERENCE.findall(row["references"]) if "references" in row else ():
            if kind[:4] in reference and (number := re.search(r"\d{2,30}", reference)):
                return Target(number[0], author)
        return Target(None, author)
    if link := permalink(cell):
        return Target(link.id, author or link.user_id or values.by_handle(link.handle))
    if ids.is_float(cell) and ids.is_rounding_of(cell, first := row.get("thread_id", "")) and len(cell) > 18:
        return Target(first, author)
    id = optional(_post_id, cell, f"{kind}_id")
    return Target(_in_channel(row, id, own) if id and kind == "reply" else id, author)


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
    found = (_target(row, each, link, optional) for each in ("reply", "quote", "retweet"))
    reply, quote, retweet = (NOTHING if target.id == id else target for target in found)  # a way to write "none"
    marked, named = _flag(row, "is_retweet", optional), posts.retweeted(text)[0]
    # The text decides only where no column does: someone who types `RT @name` has written a tweet of their own.
    by_text = named and (facts.rt_is_retweet or (marked is None and not row.keys() & {"retweet_id", "kind"}))
    # Some tools flag a quote as a retweet too.
    flagged = kind == "retweet" or (marked and kind != "quote")
    if retweet != NOTHING or flagged or by_text or ids.is_float(row.get("retweet_id", "")):
        original = retweet.id or (reply.id if named and reply.author == named else None)  # as its "parent"
        return NOTHING, NOTHING, Target(original, retweet.author or named), True
    if link and link.parent and not reply.id:
        reply = Target(link.parent)
    in_thread = row.get("thread_id", "").isdecimal() and row["thread_id"] != id and id.isdecimal()
    is_marked = kind == "reply" or ids.is_float(row.get("reply_id", "")) or _flag(row, "is_reply", optional)
    if reply == NOTHING and (is_marked or in_thread):
        reply = posts.replied_to(text)
        # Where a column names those replied to, a conversation's id alone does not overrule it.
        if reply == NOTHING and not (in_thread and row.keys() & _TELLING["reply"] and not is_marked):
            reply = Target(f"stub:{id}:reply")
    if quote == NOTHING and (kind == "quote" or _flag(row, "is_quote", optional)):
        quote = Target(f"stub:{id}:quote")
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
    if pattern := sites.MENTIONS.get(platform or "x"):
        found = found._replace(mentions=[(None, name) for name in pattern.findall(text)])
    if platform == "weibo":
        found = found._replace(hashtags=_CLOSED_HASHTAG.findall(text))
    written = found.urls if platform not in (None, "x") else []  # elsewhere a column has only the attached link
    if "mentions" in row or "mention_ids" in row:
        found = found._replace(mentions=_mentions(row, found, optional))
    if "hashtags" in row and (tags := optional(_items, row["hashtags"], "hashtags", "text tag name")) is not None:
        found = found._replace(hashtags=[tag for item in tags for tag in item.split("#")])
    if "urls" in row and (urls := optional(_items, row["urls"], "urls", "expanded_url expandedUrl url")) is not None:
        found = found._replace(urls=urls)
    if resolved := row.get("resolved_urls", "").split():
        found = found._replace(
            urls=[url for url in found.urls if "//t.co/" not in url and "urls" not in row] + resolved
        )
    links = dict.fromkeys(found.urls + written)
    return found._replace(urls=[url for url in links if url != row.get("permalink") and not sites.is_media(url)])


def _items(cell: str, field: str, keys: str) -> list[str]:
    return values.items(cell, keys, links=field == "urls") if cell else []


def stated_time(row: Row) -> str:
    """Some tools give the day and the time of day in two columns."""
    day, clock = row.get("created_at", ""), row.get("time", "")
    if clock and dates.CLOCK.fullmatch(clock):
        day = re.sub(r"[T ]00:00:00\S*$", "", day)
        return f"{day} {clock}" if day and ":" not in day and not day[:9].isdigit() else day
    return day or clock


def _time(row: Row, id: str | None, is_x: bool, facts: TableFacts, optional: Lenient) -> int | None:
    cell = stated_time(row)
    time = optional(dates.parsed, cell, "created_at", facts.date_order, row.get("zone") or facts.zone) if cell else None
    if not id or not is_x:
        return time
    return dates.sharpened(time, id) or (ids.time_of(id) if facts.ids_hold_times else None)


def _own_id(row: Row, link: Permalink | None) -> str | None:
    """None where it has to be made."""
    cell = ids.unwrapped(row.get("id", ""))
    is_other_number = link and link.platform in ("x", "facebook") and not ids.is_rounding_of(cell, link.id)
    if link and not (is_other_number and cell.isdecimal()):
        return link.id
    return None if ids.is_float(cell) or not cell else _in_channel(row, _post_id(cell, "id"), None)


def _in_channel(row: Row, number: str, own: Permalink | None) -> str:
    """On Telegram, each channel counts its own messages."""
    if row.get("platform") != "telegram" or not (own or row.get("channel")):
        return number
    channel = own.id.partition("/")[0] if own else _on_telegram(row["channel"], "channel")
    return re.sub(r"[^\w.-]+", "_", channel.lstrip("@").lower()) + f"/{number}"


def _on_telegram(id: str, kind: str) -> str:
    """A number as Telegram's own readers write it."""
    if re.fullmatch(sites.TELEGRAM_CHANNEL, id):
        return f"channel{int(id[4:])}"
    return f"{kind}{id}" if id.isdecimal() else id


def _with_author(row: Row, link: Permalink | None) -> Row:
    """The row with the author's id and handle as the platform's other readers give them."""
    id, name, platform = row.get("user_id", ""), row.get("screen_name", ""), row.get("platform")
    if ids.is_float(id):  # the address may have it whole
        id = next((each for each in re.findall(r"\d+", row.get("permalink", "")) if ids.is_rounding_of(id, each)), id)
    if link:
        is_whole = row_accounts.handle(name) and (platform != "mastodon" or "@" in name[1:])
        id, name = id or link.user_id or "", name if is_whole else link.handle or name
    if platform == "mastodon" and "@" in name[1:]:  # a number holds only on the server that was asked
        id = "/".join(name.lstrip("@").lower().split("@")[::-1])
        row = row | {"reply_user_id": ""}
    elif platform == "telegram":
        id = _on_telegram(id, "channel" if id == row.get("channel") else "user")
        id = id or ("" if name or row.get("name") else _on_telegram(row.get("channel", ""), "channel"))
    elif platform == "reddit" and (known := row_accounts.handle(name)):  # where a name never changes
        id = known.lower()
    elif platform == "weibo" and row.get("name"):  # where nobody may take another's name
        name = f"@{row['name']}"
    return row | {"user_id": id, "screen_name": name}


def _as_reddits(row: Row, link: Permalink | None, time: int | None) -> dict[str, object] | None:
    """The row as a record of Reddit's dumps, if it has an id of Reddit's."""
    id = link.id.rpartition("/")[2] if link else row.get("id", "")
    if not re.fullmatch(r"(t[13]_)?[a-z0-9]{1,13}", id):
        return None
    thread, parent = row.get("thread_id") or row.get("thread", ""), row.get("reply_id", "")
    thread = found.id.partition("/")[0] if (found := permalink(thread)) else "" if " " in thread else thread
    title, body = ("" if row.get(field, "") in values.EMPTY_CELLS else row[field] for field in ("title", "text"))
    is_comment = id[:3] != "t3_" and (id[:3] == "t1_" or parent or thread[-len(id) :] not in ("", id) or not title)
    return {
        **(
            {"body": body, "link_id": thread, "parent_id": parent}
            if is_comment
            else {"title": title or body, "selftext": title and body}
        ),
        "id": id,
        "author": (row.get("screen_name") or row.get("name") or row.get("user_id", "")).removeprefix("u/") or None,
        "created_utc": time and time // 1000,
        **{theirs: row.get(ours) or None for ours, theirs in _ON_REDDIT.items()},
    }


def _platform(row: Row, link: Permalink | None, origin: Origin) -> str | None:
    if link:
        return link.platform
    if cell := row.get("platform"):
        return sites.platform_named(cell) or f"other_{re.sub('[^a-z0-9]', '', cell.lower())[:20]}"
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
    facts, optional = origin.table, Lenient()
    link = permalink(row.get("permalink") or row.get("id", ""))
    if not link and row.get("permalink") and "/" not in row["permalink"] and not ids.time_of(row.get("id", "")):
        raise BadRecord(f"permalink is {row['permalink']!r:.60}, not an address; are the row's cells shifted?")
    platform = _platform(row, link, origin)
    row = row | {"platform": platform or "x"}
    id = _own_id(row, link)
    time = _time(row, id or ids.nearly(row.get("id", "")), platform in (None, "x"), facts, optional)
    if platform == "reddit" and (record := _as_reddits(row, link, time)):
        return [*reddit.read(record, origin), *optional.dropped]
    text = _with_title(row.get("title", ""), row.get("text", ""))
    row = _with_author(row | {"text": text}, link if link and (link.id == id or platform != "x") else None)
    if link and link.platform == "bluesky" and link.handle and row["user_id"].startswith("did:"):
        id = link.id.replace(link.handle, row["user_id"], 1)
    if platform not in (None, "x") and _HTML.search(text):
        text, links = mastodon.words(text.replace("\n", "<br>"), "text")
        row = row | {"text": text, "urls": row.get("urls") or " ".join(each for each in links if "://" in each)}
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
        told_apart_by = f" {row['retweet_id']}" if not text and row.get("retweet_id") else row.get("thread", "")
        id = "made:" + row_accounts.digest(f"{author_id} {time} {text}{told_apart_by}")
    reply, quote, retweet, is_retweet = _targets_of(row, id, link, facts, optional)
    reposts = _repost(row, Target(id, author_id), facts, optional)
    records: list[Record] = [author] if author and author.id else []
    records += posts.post(
        id,
        author_id,
        text,
        collected=not reposts,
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
        items=_shared(row, link, optional),
        from_table=True,
    )
    for kind, target in (("reply", reply), ("quote", quote), ("retweet", retweet)):
        if target != NOTHING:
            records += _embedded(row, kind, target, seen, facts, optional)
    return [*platforms.on_platform(platform, records + reposts), *optional.dropped]


def _with_title(title: str, body: str) -> str:
    """Some tools make a title of the body's first words."""
    title = "" if title.strip() in values.EMPTY_CELLS else title
    if not title or body.strip() in values.EMPTY_CELLS:
        return title or body
    return body if body.startswith(title.rstrip("…. ")) else f"{title}\n\n{body}"


def _shared(row: Row, link: Permalink | None, optional: Lenient) -> list[str] | None:
    is_in_album = row.get("album") and (link or row.get("channel")) and row["platform"] == "telegram"
    found = [f"album:{_in_channel(row, row['album'], link)}"] if is_in_album else []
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
        optional.dropped.append(Dropped("the reposter was not readable"))
        return []
    time, id = row_accounts.time(row, "retweet_created_at", facts, optional), row_accounts.digest(f"{by} {original.id}")
    return [
        Profile(by, False, time, row_accounts.handle(row.get("reposter_screen_name"))),
        *posts.post(f"made:{id}", by, "", collected=True, observed_at=time, created_at=time, retweet=original),
    ]


def read_account(row: Row, origin: Origin) -> Iterable[Record]:
    facts, optional, platform = origin.table, Lenient(), _platform(row, None, origin)
    seen = row_accounts.time(row, "observed_at", facts, optional)
    row = _with_author(row | {"platform": platform or "x"}, None)
    found = row_accounts.required(row_accounts.profile(row, seen, facts, optional))
    records: list[Record] = [found._replace(has_profile=True), Listed(found.id)]
    for field in ("follows", "followers"):
        for id, name in (optional(_listed, row[field], field) or ()) if row.get(field) else ():
            ends = found.id, id or values.by_handle(name) or ""
            records.append(Follow(*ends) if field == "follows" else Follow(*ends[::-1]))
    for text in (optional(_texts, row["posts"], "posts") or ()) if row.get("posts") else ():
        id, retweet = "made:" + row_accounts.digest(f"{found.id} None {text}"), Target(None, posts.retweeted(text)[0])
        records += posts.post(id, found.id, text, collected=True, retweet=retweet, from_table=True)
    return [*platforms.on_platform(platform, records), *optional.dropped]


def _texts(cell: str, field: str) -> list[str]:
    """The posts that a cell lists, as strings or as objects."""
    listed = literals.parsed(cell)
    texts = [each.get("full_text") or each.get("text") if type(each) is dict else each for each in listed or ()]
    if type(listed) is not list or not all(type(each) is str for each in texts):
        raise BadRecord(f"{field} is no list of texts")
    return list(map(str, texts))


def _are_posts(fields: set[str], origin: Origin) -> bool:
    has_author = origin.author or fields & {"user_id", "screen_name", "user", "permalink", "name"}
    return bool(has_author and fields & {"text", "created_at", "permalink"})


def _are_accounts(fields: set[str], origin: Origin) -> bool:
    named = fields & {"user_id", "screen_name", "user"}
    described = fields & {*PROFILE, "posts", "follows", "followers"} - {"url", "favourites_count"}
    return bool(named and (described or len(named) == 2))


def _fields(*fields: str) -> Columns:
    """Fields are chosen in this order. `columns/names.py` has the other names that a column may have."""
    account = ("platform", *PROFILE, "paid", "account_created_at", "observed_at")
    return columns(user_id="", screen_name="", user="author account", **dict.fromkeys((*fields, *account), ""))


POSTS = Format(
    "table of posts",
    _fields(
        *"id text title permalink created_at time zone lang source channel album promoted indexed_at".split(),
        *(f"{kind}_id" for kind in _TELLING),
        *(f"is_{kind}" for kind in _TELLING),
        *_COUNTS,
        *(f"{kind}_{part}" for kind in _TELLING for part in ("user_id", "users", "screen_name", "text", "created_at")),
        *"kind references thread_id thread target_id reposter_id reposter_screen_name mention_ids".split(),
        *LISTS,
    ),
    _are_posts,
    read_post,
    times=("created_at", "account_created_at", "observed_at"),
    texts=("text", "title", "thread", "name", "description", "location", "source", *_MAY_HAVE_LINES),
    ids=("id", "user_id", "reply_id", "quote_id", "retweet_id"),
    lenient=True,
    json_name="JSON records of posts",
)
ACCOUNTS = Format(
    "table of accounts",
    _fields("posts", "follows", "followers"),
    _are_accounts,
    read_account,
    times=("account_created_at", "observed_at"),
    texts=("name", "description", "location", "posts"),
    ids=("user_id",),
    lenient=True,
    json_name="JSON records of accounts",
)
