"""The rules that make a `Post`, whatever format it came in."""

import hashlib
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from ingest.fields import entities, values
from ingest.fields.entities import Entities
from ingest.records import Post, Profile, Record

_RETWEET = re.compile(r"RT @([A-Za-z0-9_]{1,20})(?::\s?|\s|$)")
_REPLY = re.compile(r"@([A-Za-z0-9_]{1,20})(?![A-Za-z0-9_…])")
_LEADING_MENTIONS = re.compile(r"(?:@[A-Za-z0-9_]{1,20} )*")
_RETWEET_OF_A_HASH = re.compile(r"RT @[^\s:]{21,64}: ")  # as the information-operations archive hides a handle
WORDS_COMPARED = 110  # characters: a retweet that is cut to 140 has at least these of its original


class Target(NamedTuple):
    """The tweet that a post replies to, quotes or retweets, as far as it is known."""

    id: str | None = None
    author: str | None = None


NOTHING = Target()


def unescape(text: str) -> str:
    """Undo the three escapes that Twitter applies to a tweet's text."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&") if "&" in text else text


@lru_cache(maxsize=4096)
def client_name(source: str | None) -> str | None:
    """The app that sent a tweet, without the HTML anchor that API v1.1 puts round it."""
    return unescape(re.sub(r"<[^<>]*>", "", source or "")).strip() or None


def retweeted(text: str) -> tuple[str | None, str]:
    """The account in a leading `RT @name`, and the text after it."""
    found = _RETWEET.match(text)
    return (values.by_handle(found[1]), text[found.end() :]) if found else (None, text)


def replied_to(text: str) -> Target:
    """For formats where a leading `@name` is the only sign of a reply."""
    found = _REPLY.match(text)
    return Target(None, values.by_handle(found[1])) if found else NOTHING


def with_retweeted_author(retweet: Target, reply: Target, text: str) -> Target:
    """Add the original's author from a leading `RT @name`. In a reply, that prefix alone marks no retweet."""
    if retweet.author or not text.startswith("RT @") or (reply.id and not retweet.id):
        return retweet
    return Target(retweet.id, retweeted(text)[0])


def with_leading_mentions(
    text: str, listed: Entities | None, short: str, listed_in_short: Entities | None
) -> tuple[str, Entities | None]:
    """Restore a long reply's leading mentions, which X keeps only in its `short` form."""
    all_names, own = (found[0] if (found := _LEADING_MENTIONS.match(each)) else "" for each in (short, text))
    if text.startswith(all_names) or not all_names.endswith(own):
        return text, listed
    start = all_names.removesuffix(own)
    ids = {name.lower(): id for id, name in (listed_in_short.mentions if listed_in_short else ()) if name}
    listed = listed or entities.from_text(unescape(text))
    named = {name.lower() for _, name in listed.mentions if name}
    mentions = [(ids.get(name.lower()), name) for name in start.replace("@", "").split() if name.lower() not in named]
    return start + text, listed._replace(mentions=[*mentions, *listed.mentions])


def post(
    id: str,
    author: str | None,
    text: str,
    *,
    collected: bool,
    listed: Entities | None = None,
    truncated: bool = False,
    observed_at: int | None = None,
    created_at: int | None = None,
    lang: str | None = None,
    source: str | None = None,
    counts: tuple[int | None, ...] = (None, None, None, None),
    reply: Target = NOTHING,
    quote: Target = NOTHING,
    retweet: Target = NOTHING,
    promoted: bool | None = None,
    indexed_at: int | None = None,
    is_retweet: bool = False,
    items: list[str] | None = None,
    version: int | None = None,
    first_ids: Mapping[str, str] | None = None,
    from_table: bool = False,
) -> list[Record]:
    """A post, a stub for each of its targets, and a sighting of each handle that it ties to an id.

    `listed` are the entities that the source lists; without them they come from the text.
    `counts` are retweets, likes, replies and quotes. `is_retweet` is for a source that says no more than that.
    `text` is "" for a post without words. `items` are shared things, as `kind:id`.
    `first_ids` has, for each later version of an edited post, the id of the first, under which all are kept.
    """
    if first_ids:
        id = first_ids.get(id, id)
        reply, quote, retweet = (Target(first_ids.get(to or "", to), by) for to, by in (reply, quote, retweet))
    values.check_length(text, "text")
    text = unescape(text)
    found = entities.from_text(text) if listed is None else listed
    cut = entities.cut_at(text)
    if cut is not None:
        found = entities.without_cut_end(found, text[:cut])

    records: list[Record] = []
    mentions = []
    for account, name in found.mentions:
        if account and name:
            records.append(Profile(account, False, observed_at, name))
        if mentioned := account or values.by_handle(name):
            mentions.append(mentioned)
    urls = []
    for url, tweet in map(entities.link, found.urls):
        if tweet and first_ids:
            tweet = first_ids.get(tweet, tweet)
        if tweet == id:  # the platform's own "read more" link
            truncated = truncated or cut is not None
        elif url and (tweet is None or tweet != quote.id):
            urls.append(url)
    tags = list(filter(None, map(entities.hashtag, found.hashtags)))

    if (is_retweet or retweet.author) and not retweet.id:
        retweet = _stub_from_text(id, retweet.author, text)
    if retweet != NOTHING:
        mentions, reply, quote = [], NOTHING, NOTHING
        truncated = truncated or cut is not None
    targets: list[str | None] = []
    for to, by in (reply, quote, retweet):
        if to and to != id:
            records.append(Post(to, by, from_table=from_table))
            targets += (to, None)
        else:
            targets += (None, by)
    rest = (promoted or None, indexed_at, list(map(entities.page, urls)), items, version, from_table)
    head = (id, author, collected, observed_at, text, truncated, created_at, lang or None, client_name(source))
    records.append(Post._make((*head, *counts, mentions, tags, urls, *targets, *rest)))
    return records


def _stub_from_text(id: str, author: str | None, text: str) -> Target:
    """A stub for a retweet's unknown original, shared by all retweets of the same words by the same account.

    Only the start counts, since copies are cut at different lengths.
    """
    named, words = retweeted(text)
    if hashed := _RETWEET_OF_A_HASH.match(words):
        words = words[hashed.end() :]
    if not (words := " ".join(words.split())[:WORDS_COMPARED]):
        return Target(None, author) if author else Target(f"stub:{id}:retweet")
    digest = hashlib.sha256(f"{named or author} {words}".encode(errors="replace")).hexdigest()
    return Target(f"stub:text:{digest[:24]}", author or named)
