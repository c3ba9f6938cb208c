"""The account that a link leads to, on each platform that Flocklens reads."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from cypher import links

_X_PAGES = "i|intent|home|search|explore|hashtag|share|settings|messages|notifications|compose|login|tos|privacy"
_FACEBOOK_PAGES = r"groups|watch|events|pages|people|share|reel|photos?|hashtag|marketplace|stories|\w+\.php"
# By site: the platform, and the starts of the paths that name an account.
_SITES = {
    "x.com": ("x", [r"i/user/(?P<id>\d+)", rf"(?!(?:{_X_PAGES})(?:/|$))@?(?P<handle>\w{{1,20}})"]),
    "bsky.app": ("bluesky", [r"profile/(?P<id>did:[\w:.%-]+)", r"profile/@?(?P<handle>[\w-]+\.[\w.-]+)"]),
    "t.me": ("telegram", [r"c/(?P<id>\d+)", r"(?:s/)?(?!(?:joinchat|share|addstickers|proxy)\b)(?P<handle>\w{3,})"]),
    "reddit.com": ("reddit", [r"u(?:ser)?/(?P<handle>[\w-]+)"]),
    "tiktok.com": ("tiktok", [r"@(?P<handle>[\w.]+)"]),
    "instagram.com": ("instagram", [r"(?!(?:p|reels?|tv|explore|stories|accounts)(?:/|$))(?P<handle>[\w.]+)"]),
    "threads.net": ("threads", [r"@(?P<handle>[\w.]+)"]),
    "threads.com": ("threads", [r"@(?P<handle>[\w.]+)"]),
    "facebook.com": (
        "facebook",
        [r"(?:people/[^/]+/)?(?P<id>\d+)", rf"(?!(?:{_FACEBOOK_PAGES})(?:/|$))(?P<handle>[\w.-]+)"],
    ),
    "youtube.com": ("youtube", [r"channel/(?P<id>[\w-]+)", r"(?:@|c/|user/)(?P<handle>[\w.-]+)"]),
    "gab.com": ("gab", [r"(?!(?:groups|tags)(?:/|$))(?P<handle>\w+)"]),
    "truthsocial.com": ("truthsocial", [r"(?:@|users/)(?P<handle>\w+)"]),
    "vk.com": ("vk", [r"id(?P<id>\d+)", r"(?P<handle>[\w.]+)"]),
    "weibo.com": ("weibo", [r"(?:u/)?(?P<id>\d+)", r"(?:n/)?(?P<handle>[\w-]+)"]),
    "linkedin.com": ("linkedin", [r"(?:in|company)/(?P<handle>[\w-]+)"]),
}
# Any other site may be a Mastodon server, which also shows the accounts of other servers.
_MASTODON = ("mastodon", [r"(?:(?:web/|deck/)?@|users/)(?P<handle>[\w.-]+)(?:@(?P<server>[\w.-]+))?"])
# These pages name the account in a parameter. Each is rewritten to the usual path.
_BY_PARAMETER = {
    ("x.com", "intent", "user_id"): "i/user/{}",
    ("x.com", "intent", "screen_name"): "{}",
    ("facebook.com", "profile.php", "id"): "{}",
}
# The endings of a path that still lead to the profile.
_TABS = re.compile(
    r"(?:/(?:with_replies|media|likes|highlights|followers|following|follows|about|posts|comments|submitted|overview"
    r"|videos|featured|photos?|reels))?"
)
# Matches every text that has such a link, and few others. Arrow and DuckDB can run it on a whole column.
MAY_LINK = "(?i)(?:{})/|/(?:@|users/)".format(
    "|".join(map(re.escape, [*_SITES, "twitter.com", "telegram.me", "fb.com"]))
)


class AccountLink(NamedTuple):
    platform: str
    id: str | None  # as `User.id` has it
    handle: str | None  # as `User.handle` has it: in lower case, and without an `@` before it
    is_profile: bool  # false for a link to something of the account's, such as a post

    @property
    def names(self) -> list[str]:
        """The ids that the account may have in the graph: its own, and that of an account known only by its handle."""
        scope = "" if self.platform in ("x", "bluesky") else f"{self.platform}:"
        return [name for name in (self.id, self.handle and f"{scope}@{self.handle}") if name]


@lru_cache(maxsize=65536)
def linked_account(url: str) -> AccountLink | None:
    """The account whose profile or post is at `url`, with or without `https://`. None if the link names no account."""
    if not (address := links.parse(url)):
        return None
    site = links.site(address.host)
    path = unquote(address.path.strip("/") or address.fragment.removeprefix("!").strip("/"))
    for name, _, value in (parameter.partition("=") for parameter in address.parameters):
        if form := _BY_PARAMETER.get((site, path.partition("/")[0], name)):
            path = form.format(value)
    platform, forms = _SITES.get(site, _MASTODON)
    found = next(filter(None, (re.fullmatch(rf"{form}(?P<rest>/.*)?", path) for form in forms)), None)
    if not found:
        return None
    parts = found.groupdict()
    id, handle = parts.get("id"), (parts.get("handle") or "").lower() or None
    if platform == "mastodon":
        server = (parts["server"] or address.host).lower()
        id, handle = f"{server}/{handle}", f"{handle}@{server}"
    elif platform == "reddit":
        id = handle
    elif platform == "telegram" and id:
        id = f"channel{id}"
    if id and platform not in ("x", "bluesky"):
        id = f"{platform}:{id}"
    return AccountLink(platform, id, handle, _TABS.fullmatch(parts["rest"] or "") is not None)
