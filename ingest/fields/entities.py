"""Mentions, hashtags and links: finding them in text, and telling which of them count."""

import re
from functools import lru_cache
from typing import NamedTuple

import regex

from cypher import links
from cypher.links import page as page
from cypher.schema import fold_hashtag
from ingest.fields.values import MAX_KEY, MAX_RAW_KEY


class Entities(NamedTuple):
    mentions: list[tuple[str | None, str | None]]  # id and handle
    hashtags: list[str]
    urls: list[str]


# Each begins with its first character, and only then looks behind, so that the search can skip to that character.
_LINK = re.compile(r"([hH](?i:ttps?)://[^\s<>\"“”\u3000-\u303f\uff01\uff08\uff09\uff0c\U0001f000-\U0001faff]+)")
_MENTION = re.compile(r"[@＠](?<![A-Za-z0-9_!#$%&*@].)([A-Za-z0-9_]{1,20})(?![A-Za-z0-9_@])")
_HASHTAG = regex.compile(r"[#＃](?<![\p{L}\p{N}_&].)(?![\ufe0f\u20e3])([\p{L}\p{M}\p{N}_\u200c\u30fb]+)")
_CUT_END = re.compile(r"…(?: https?://\S+)?\s*$")
_STATUS = re.compile(
    r"https?://(?:www\.|mobile\.)?(?:twitter|x)\.com/(?:i/web|(?P<handle>\w+))/status(?:es)?/(?P<id>\d+)"
    r"(?P<media>/(?:photo|video)/\d)?",
    re.IGNORECASE,
)
_SHORT_CODE = re.compile(r"/(?!(?i:link|url|x+)$)[A-Za-z0-9]{4,}")
_MEDIA_HOST = re.compile(
    r"(?:.+\.)?twimg\.com|pic\.(?:twitter|x)\.com|media\d?\.(?:tenor|giphy)\.com|static\.klipy\.com"
)


def from_text(text: str) -> Entities:
    """The entities of a post whose source does not list them."""
    pieces = _LINK.split(text) if "://" in text else [text]
    urls, words = list(map(_without_punctuation, pieces[1::2])), " ".join(pieces[::2])
    tags = [tag for tag in _HASHTAG.findall(words) if not tag.isdigit()] if "#" in words or "＃" in words else []
    mentions: list[tuple[str | None, str | None]] = []
    if "@" in words or "＠" in words:
        mentions = [(None, name) for name in _MENTION.findall(words)]
    found = Entities(mentions, tags, urls)
    return found if (cut := cut_at(text)) is None else _without_last(found, text[:cut])


def _without_punctuation(url: str) -> str:
    unopened = url.count(")") - url.count("(")
    end = len(url)
    while url[end - 1] in ".,;:!?'’]" or (url[end - 1] == ")" and unopened > 0):
        unopened -= url[end - 1] == ")"
        end -= 1
    return url[:end]


def cut_at(text: str) -> int | None:
    """Where `text` ends in the "…" of a shortened post, if it does."""
    found = _CUT_END.search(text) if "…" in text else None
    return found.start() if found else None


def without_cut_end(entities: Entities, kept: str) -> Entities:
    """Drop any listed entity that a closing "…" cut in two. `kept` is the text before the "…".

    A long post is shortened between words. Only a retweet's copy is cut anywhere, and then lists what is left of a tag.
    """
    found = _without_last(entities, kept)
    return found if kept.startswith("RT @") else entities._replace(urls=found.urls)


def _without_last(entities: Entities, kept: str) -> Entities:
    """Drop the entity that `kept` ends in, which may be only the start of one."""
    last = (kept.rsplit(None, 1) or [""])[-1].lower() if not kept[-1:].isspace() else ""
    if not any(sign in last for sign in "@＠#＃") and last not in map(str.lower, entities.urls):
        return entities
    stays: dict[tuple[str, ...], bool] = {}  # one search of the text, however often the entity is listed

    def whole(signs: str, name: str | None) -> bool:
        forms = tuple(sign + name.lower() for sign in signs) if name else ()
        if not last.endswith(forms):
            return True
        if forms not in stays:  # it stays if it also stands earlier in the text, complete
            stays[forms] = any(re.search(rf"{re.escape(form)}\W", kept.lower()) for form in forms)
        return stays[forms]

    return Entities(
        [mention for mention in entities.mentions if whole("@＠", mention[1])],
        [tag for tag in entities.hashtags if whole("#＃", tag)],
        [url for url in entities.urls if url.lower() != last],
    )


@lru_cache(maxsize=65536)
def hashtag(tag: str) -> str | None:
    folded = fold_hashtag(tag) if len(tag) <= MAX_RAW_KEY else ""
    return folded if 0 < len(folded) <= MAX_KEY and "…" not in tag else None


def status_link(url: str) -> re.Match[str] | None:
    """The `handle` and `id` in a link to a tweet."""
    return _STATUS.match(url)


@lru_cache(maxsize=65536)
def link(url: str) -> tuple[str | None, str | None]:
    """A link without its tracking (None for media, and cut or masked links), and the tweet that it leads to, if any."""
    address, status = links.parse(url), _STATUS.match(url)
    if not address or "…" in url or len(address.host) > MAX_KEY or _MEDIA_HOST.fullmatch(address.host):
        return None, None
    # Data sets put one made-up address, such as t.co/twitter_link, in the place of every link.
    if (status and status["media"]) or (address.host == "t.co" and not _SHORT_CODE.fullmatch(address.path)):
        return None, None
    return str(address), status["id"] if status else None
