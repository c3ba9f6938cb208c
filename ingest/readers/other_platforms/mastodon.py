"""Mastodon's statuses and accounts, as its API, its streams and Mastodon.py give them.

Each `id` holds only on the server that was asked. So an account is `server/name` and a status `server/name/number`,
both from their addresses at home. Truth Social is one server that meets no others, so it is a platform of its own,
with `@name` and the bare number, as in its tables.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib import parse

from selectolax.lexbor import LexborHTMLParser

from ingest.fields import literals, values
from ingest.fields.entities import Entities
from ingest.readers import platforms, posts
from ingest.readers.json_fields import Fields, Json, each
from ingest.readers.posts import NOTHING, Target
from ingest.readers.row_accounts import digest
from ingest.records import BadRecord, Listed, Origin, PassedOver, Profile, Record

NAME = "Mastodon"
TARGET = "flocklens_reply_target"  # see parse/mastodon_replies.py
_TRUTH_SOCIAL = "truthsocial.com"
_LISTS = ("ancestors", "descendants", "statuses")  # of a thread, and of a search
_ADDRESS = re.compile(r"https?://([^/?#]+)/?(.*?)/?")
_ACCOUNT = re.compile(r"(?:@|users/)([\w.-]+)")
ACTOR = re.compile(r"https?://([^/]+)/(?:@|users/)([\w.-]+)")  # also the start of a status's address
_STATUS = re.compile(
    r"https?://([^/]+)/(?:ap/)?users/[^/]+/statuses/(\w+)(?:/activity)?"
    r"|https?://([^/]+)/@[\w.-]+/(\d+)"
    r"|tag:([^,]+),[\d-]+:objectId=(\d+):objectType=Status"
)


def opened(record: Any) -> Any:
    """What a streaming frame or Mastodon.py's JSON holds. Any other record is returned as it is."""
    if isinstance(record, dict) and "_mastopy_data" in record:
        record = record["_mastopy_data"]
        return {"statuses": record} if isinstance(record, list) else record
    if _is_frame(record) and record["event"] in ("update", "status.update") and "payload" in record:
        return literals.parsed(record["payload"]) if isinstance(record["payload"], str) else record["payload"]
    return record


def _is_frame(record: Any) -> bool:
    return isinstance(record, dict) and "event" in record and record.keys() <= {"stream", "event", "payload"}


def matches(record: Json) -> bool:
    if "_mastopy_data" in record or ("stream" in record and _is_frame(record)):
        return True
    if "event" in record and not isinstance(record := opened(record), dict):
        return False
    if "account" in record:
        return _is_status(record)
    if "acct" in record:
        return "username" in record and "url" in record
    return ("descendants" in record or "statuses" in record) and any(map(_is_status, _listed(record)[:1]))


def _is_status(record: Any) -> bool:
    account = record.get("account") if isinstance(record, dict) else None
    return (
        isinstance(account, dict) and "acct" in account and "content" in record and bool(record.keys() & {"uri", "url"})
    )


def _listed(record: Json) -> list[Any]:
    return [status for key in _LISTS if isinstance(record.get(key), list) for status in record[key]]


def _embedded(status: Json) -> tuple[Any, Any]:
    """What it boosts, and what it quotes. Other servers than Mastodon's give the quoted status bare."""
    quoted = status.get("quote") or {}
    return status.get("reblog"), quoted if _is_status(quoted) else quoted.get("quoted_status")


def statuses_in(record: Json) -> Iterator[Json]:
    """Every status in a record, at any depth."""
    if is_status := _is_status(record):
        yield record
    for inner in filter(None, _embedded(record) if is_status else _listed(record)):
        yield from statuses_in(inner)


def read(record: Json, origin: Origin) -> Iterator[Record]:
    fields = Fields(record)
    if _is_frame(record := opened(record)):
        found: Iterable[Record] = [PassedOver("stream notices")]
    elif "acct" in record:
        found = [account := _profile(record, None, fields), Listed(account.id)]
    elif record.keys() & _LISTS:
        found = each(lambda status: _status(status, fields, None), _listed(record), "statuses")
    else:
        found = _status(record, fields, None)
    found = [*found, *fields.dropped]
    is_truth_social = any(isinstance(item, Profile) and item.id.startswith("@") for item in found)
    return platforms.on_platform("truthsocial" if is_truth_social else "mastodon", found)


def _parts(address: Any, field: str) -> tuple[str, str]:
    if not (found := _ADDRESS.fullmatch((values.text(address, field) or "")[: values.MAX_RAW_KEY])):
        raise BadRecord(f"{field} is {address!r:.60}, not an address")
    return found[1].lower(), found[2]


def _key(field: str, *parts: str) -> str:
    """A blog's address may hold a whole title, and is then replaced by its hash."""
    key = parse.quote("/".join(parts), safe="/", errors="replace")
    return values.identifier(key if len(key) <= values.MAX_KEY else f"{parts[0]}/~/{digest(key)}", field)


def account_id(account: Json, field: str = "account.url") -> str:
    server, path = _parts(account.get("url") or account.get("uri"), field)
    if (usual := _ACCOUNT.fullmatch(path)) and server == _TRUTH_SOCIAL:
        return values.account(usual[1], field, is_handle=True)
    return _key(field, server, usual[1].lower() if usual else f"~/{path}")


def _handle(account: Json) -> str | None:
    """The full handle, `name@server`. A server leaves its own name out of its accounts' handles."""
    handle = values.handle(account.get("acct"), "acct")
    server, has_server, _ = account_id(account).partition("/")
    return f"{handle}@{server}" if handle and has_server and "@" not in handle else handle


def as_target(status: Json) -> Target:
    account = status["account"]
    return at_address(status.get("uri") or status["url"], account["acct"].partition("@")[0], account_id(account))


def linked_status(url: str) -> Target:
    """The status that a link leads to, if the link has Mastodon's usual form."""
    usual = ACTOR.match(url) if _STATUS.fullmatch(url) else None
    return at_address(url, usual[2], account_id({"url": usual[0]})) if usual else NOTHING


def at_address(uri: str, name: str, author: str | None) -> Target:
    """The status with this `uri`, whose author has this `name` on their own server."""
    if usual := _STATUS.fullmatch(uri):
        server, number = filter(None, usual.groups())
        return Target(number if server == _TRUTH_SOCIAL else _key("uri", server.lower(), name.lower(), number), author)
    server, path = _parts(uri, "uri") if uri.startswith("http") else ("~", uri)
    return Target(_key("uri", server, "~", path), author)


def _profile(account: Json, seen: int | None, fields: Fields) -> Profile:
    get = account.get
    return Profile(
        account_id(account),
        True,
        seen,
        screen_name=_handle(account),
        name=values.text(get("display_name"), "display_name"),
        description=words(get("note"), "note")[0] if "note" in account else None,
        created_at=fields.time(get("created_at"), "account.created_at"),
        followers_count=fields.count(get("followers_count"), "followers_count"),
        friends_count=fields.count(get("following_count"), "following_count"),
        statuses_count=fields.count(get("statuses_count"), "statuses_count"),
        protected=fields.flag(get("locked"), "locked"),
        automated=fields.flag(get("bot"), "bot"),
    )


def words(html: Any, field: str) -> tuple[str, list[str]]:
    """The text of some HTML, and its links other than mentions and hashtags."""
    page = LexborHTMLParser(values.text(html, field) or "")
    anchors = page.css("a[href]:not(.mention):not(.hashtag)")
    links = [item.attributes["href"] or "" for item in anchors if not item.text().startswith(("@", "#"))]
    for node in reversed(page.css(".quote-inline")):  # "RE: address", for apps that can't show a quote
        node.decompose()
    for node in page.css("br, p, li, blockquote"):
        node.insert_after("\n\n" if node.tag == "p" else "\n")
    return page.body.text().strip() if page.body else "", links


def _status(status: Json, fields: Fields, inside: Json | None) -> Iterator[Record]:
    get = status.get
    id, author = as_target(status)
    seen = fields.time((inside or status).get("created_at"), "created_at")
    yield _profile(status["account"], seen, fields)
    boosted, quoted = _embedded(status)
    for inner in filter(None, (boosted, quoted)):
        yield from _status(inner, fields, inside or status)
    shown = boosted or status
    text, links = words(shown.get("content"), "content")
    # A quote that awaits approval, or whose target is gone, names that target only by its link.
    linked = (found for url in links if get("quote") and (found := linked_status(url)).id)
    quote = as_target(quoted) if quoted else next(linked, NOTHING)
    links = links or [(shown.get("card") or {}).get("url") or ""]
    mentions: list[tuple[str | None, str | None]] = [
        (known, _handle(item)) for item in get("mentions") or () if (known := fields(account_id, item, "a mention"))
    ]
    # Not all servers mark the links that stand for a mention or a quote.
    named = {item.get(key) for item in (quoted or {}, *(shown.get("mentions") or ())) for key in ("url", "uri")}
    named |= {url for url in links if quote.id and linked_status(url).id == quote.id}
    counts = (fields.count(get(f"{k}_count"), f"{k}_count") for k in ("reblogs", "favourites", "replies"))
    yield from posts.post(
        str(id),
        author,
        "\n\n".join(filter(None, (shown.get("spoiler_text"), text))),
        collected=inside is None,
        listed=Entities(
            mentions,
            [tag["name"] for tag in shown.get("tags") or ()],
            [url for url in links if url not in named and url.replace("/users/", "/@") not in named],
        ),
        observed_at=seen,
        created_at=fields.time(get("created_at"), "created_at") if inside else seen,
        lang=values.text(shown.get("language"), "language"),
        source=values.text((get("application") or {}).get("name"), "application.name"),
        counts=(*counts, fields.count(get("quotes_count"), "quotes_count")),
        reply=fields(_replied_to, status, "in_reply_to_id") or NOTHING,
        quote=quote,
        retweet=as_target(boosted) if boosted else NOTHING,
        version=fields.time(get("edited_at"), "edited_at"),
    )


def _replied_to(status: Json, field: str) -> Target:
    if not status.get(field):
        return NOTHING
    number, local = str(status[field]), str(status.get("in_reply_to_account_id"))
    named = (item for item in (status["account"], *(status.get("mentions") or ())) if str(item.get("id")) == local)
    account = next(named, None)
    author = account_id(account) if account else None
    if account_id(status["account"]).startswith("@"):
        return Target(values.identifier(number, field), author)
    if (found := status.get(TARGET)) and author in (None, found[1]):
        return Target(*(values.identifier(part, TARGET) for part in found))
    if account and "@" not in account["acct"] and number.isdigit():  # at home, where the number is the real one
        return Target(_key(field, str(author), number), author)
    # Replies to one status still meet each other. Without its author, a short number could be any server's.
    scope = author or ("~" if len(number) > 15 else str(as_target(status).id))
    return Target(f"made:{_key(field, scope, number)}", author)
