"""What the address of a post tells: its platform, its id, and often its author."""

import re
from functools import lru_cache
from typing import NamedTuple

PLACEHOLDERS = frozenset(
    "undefined unknown null none nan anonymous deleted [deleted] [removed] redacted handle.invalid - ? i".split()
)
_SITE = r"(?:https?://)?(?:www\.|mobile\.|m\.|old\.)?"
_MIRROR = re.compile(r"^https?://(?:web\.archive\.org/web/\w+/|(?:nitter|xcancel|[fv]xtwitter)\.[\w.-]+(?=/))")
_FORMS = [
    (platform, re.compile(pattern, re.IGNORECASE | re.ASCII))
    for platform, pattern in (
        ("x", rf"(?:{_SITE}(?:twitter|x)\.com)?/(?:#!/)?(?:i/web|@?(?P<by>\w*))/status(?:es)?/(?P<id>\d+)(?![\d.])"),
        ("bluesky", r"at://(?P<by>[\w:.%-]+)/app\.bsky\.feed\.post/(?P<id>\w+)"),
        ("bluesky", rf"{_SITE}bsky\.app/profile/(?P<by>[\w:.%-]+)/post/(?P<id>\w+)"),
        ("telegram", rf"{_SITE}t\.me/(?:s/)?(?:c/(?P<channel>\d+)|(?P<by>\w\w+))/(?P<id>\d+)"),
        ("reddit", rf"(?:{_SITE}reddit\.com)?/r/\w+/comments/(?P<id>\w+)(?:/[^/]*/(?P<comment>\w+))?"),
        ("tiktok", rf"{_SITE}tiktok\.com/@(?P<by>[\w.]*)/(?:video|photo)/(?P<id>\d+)"),
        ("instagram", rf"{_SITE}instagram\.com/(?:[\w.]+/)?(?:p|reel)/(?P<id>[\w-]+)"),
        ("threads", rf"{_SITE}threads\.(?:net|com)/@(?P<by>[\w.]+)/post/(?P<id>[\w-]+)"),
        ("facebook", rf"{_SITE}facebook\.com/(?:groups/[\w.]+|(?P<by>[\w.]+))/(?:posts|permalink)/(?P<id>\w+)"),
        ("facebook", rf"{_SITE}facebook\.com/(?:photo/?\?fbid=|reel/|[\w.]+/videos/)(?P<id>\d+)"),
        ("youtube", rf"{_SITE}youtube\.com/watch\?v=[\w-]+&lc=(?P<id>[\w.-]+)"),
        ("youtube", rf"{_SITE}(?:youtube\.com/(?:watch\?v=|shorts/)|youtu\.be/)(?P<id>[\w-]+)"),
        ("truthsocial", rf"{_SITE}truthsocial\.com/(?:@|users/)(?P<by>\w+)/(?:statuses/|posts/)?(?P<id>\d+)"),
        ("gab", rf"{_SITE}gab\.com/@?(?P<by>\w+)/(?:posts/)?(?P<id>\d{{6,}})"),
        ("vk", rf"{_SITE}vk\.(?:com|ru)/wall(?P<wall>-?\d+)_(?P<id>\d+)(?:\?reply=(?P<comment>\d+))?"),
        ("mastodon", r"https://(?P<host>[\w.-]+)/(?:@|users/)(?P<by>\w+)/(?:statuses/)?(?P<id>\d{15,})"),
    )
]


class Permalink(NamedTuple):
    platform: str
    id: str
    handle: str | None
    user_id: str | None
    parent: str | None = None  # the post that it comments on


@lru_cache(maxsize=4096)
def permalink(cell: str) -> Permalink | None:
    if "/" not in cell or len(cell) > 500 or " " in cell:
        return None
    cell = _MIRROR.sub("", cell)
    for platform, form in _FORMS:
        if found := form.match(cell):
            parts = found.groupdict()
            id, by = parts["id"], parts.get("by") or ""
            by = "" if by in ("0", "1") else by  # as monitoring tools hide the author
            if platform == "bluesky":
                id = f"at://{by}/app.bsky.feed.post/{id}"
            elif platform == "telegram":  # each channel counts its own messages
                id = f"{by.lower() or 'channel' + parts['channel']}/{id}"
            elif platform == "reddit":
                id = f"t3_{id}/t1_{parts['comment']}" if parts["comment"] else f"t3_{id}"
            elif platform == "vk":  # each wall counts its own posts and comments
                wall, comment = parts["wall"], parts["comment"]
                return Permalink(platform, f"{wall}_{comment or id}", None, None, comment and f"{wall}_{id}")
            elif platform == "mastodon":
                account = f"{parts['host']}/{by}".lower()
                return Permalink(platform, f"{account}/{id}", f"{by}@{parts['host']}", account)
            if by.isdigit() or by.startswith("did:"):
                return Permalink(platform, id, None, by)
            return Permalink(platform, id, by if by and by.lower() not in PLACEHOLDERS else None, None)
    return None
