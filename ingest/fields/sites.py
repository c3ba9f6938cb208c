"""What is particular to each platform: its hosts, the time in its ids, and how its posts name accounts."""

import re
from collections.abc import Callable
from functools import lru_cache

# The hosts of each platform's pages, and after the bar those of its pictures and videos.
_HOSTS = {
    "x": "twitter.com x.com | twimg.com",
    "bluesky": "bsky.app | cdn.bsky.app",
    "facebook": "facebook.com fb.watch | fbcdn.net",
    "instagram": "instagram.com | cdninstagram.com",
    "threads": "threads.net threads.com |",
    "tiktok": "tiktok.com | tiktokcdn.com tiktokcdn-us.com tiktokcdn-eu.com",
    "youtube": "youtube.com youtu.be | ggpht.com ytimg.com",
    "reddit": "reddit.com | i.redd.it v.redd.it preview.redd.it redditmedia.com",
    "telegram": "t.me | telesco.pe",
    "weibo": "weibo.com weibo.cn | sinaimg.cn weibocdn.com",
    "vk": "vk.com vk.ru | userapi.com",
    "linkedin": "linkedin.com | licdn.com",
    "discord": "discord.com | discordapp.com discordapp.net",
    "truthsocial": "truthsocial.com |",
    "gab": "gab.com |",
    "douyin": "douyin.com | douyinpic.com",
    "xiaohongshu": "xiaohongshu.com | xhscdn.com",
    "bilibili": "bilibili.com | hdslb.com",
}
_PLATFORM_OF = {host: name for name, hosts in _HOSTS.items() for host in hosts.split()}
_MEDIA_HOSTS = {host for hosts in _HOSTS.values() for host in hosts.partition("|")[2].split()}
_NAMES = {name: name for name in (*_HOSTS, "mastodon")} | {"fb": "facebook", "bsky": "bluesky"}
_NAMES |= dict.fromkeys(("twitter", "tw", "xtwitter", "twitterx", "tweet"), "x")

UNKNOWN = "unknown"  # the platform of rows that show only that they are not X's

# When an id was issued, in milliseconds since 1970. X's are in `ids.time_of`.
ID_TIMES: dict[str, Callable[[int], int]] = {
    "mastodon": lambda id: id >> 16,
    "tiktok": lambda id: (id >> 32) * 1000,
    "douyin": lambda id: (id >> 32) * 1000,
    "instagram": lambda id: (id >> 23) + 1_314_220_021_721,
    "discord": lambda id: (id >> 22) + 1_420_070_400_000,
    "weibo": lambda id: ((id >> 22) + 515_483_463) * 1000,
}
TELEGRAM_CHANNEL = r"-100\d{10}"  # the form of its id
# The ids and handles that only one platform has.
SHAPES = {
    "bluesky": r"did:\S+|at://\S+|\S+\.bsky\.social",
    "youtube": r"UC[\w-]{22}|Ug[\w-]+AaABAg(\.[\w-]+)?",
    "reddit": r"t[1235]_[a-z0-9]+",
    "telegram": TELEGRAM_CHANNEL,
    "mastodon": r"@?[\w.-]+@(?!(g|hot)mail\.|yahoo\.|outlook\.)[\w-]+(\.[\w-]+)+",
    "linkedin": r"urn:li:\S+",
    "facebook": r"\d{8,17}_\d{11,17}",
}
_PROFILE = re.compile(
    r"https?://[^/]+/(?:(?:@|(?:in|u|user|channel|profile|company)/|profile\.php\?id=)([^/?&\s]{1,100})/?(?:[?&]\S*)?"
    r"|([\w.]{1,50})/?)"
)
# Where a mention is not written as on X.
MENTIONS = {
    platform: re.compile(pattern)
    for platforms, pattern in (
        ("bluesky", r"(?<![\w@])@((?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,63})"),
        ("instagram threads tiktok youtube facebook telegram unknown", r"(?<![\w@/])@([\w.-]{0,63}\w)"),
        ("mastodon", r"(?<![\w@/])@(\w{1,64}(?:@[\w.-]{1,100}\w)?)"),
        ("weibo", r"@([\w-]{1,30})"),
    )
    for platform in platforms.split()
}


def platform_named(cell: str) -> str | None:
    """The known platform that a cell names."""
    return _NAMES.get(re.sub(r"^www\.|\.com$|[^a-z]", "", cell[:40].lower()))


@lru_cache(maxsize=4096)
def _known_host(cell: str) -> str:
    found = re.match(r"""[\["']*https?://([\w.-]{1,200})""", cell)
    parts = found[1].lower().split(".") if found else []
    return next((host for size in (3, 2) if (host := ".".join(parts[-size:])) in _PLATFORM_OF), "")


def platform_at(link: str) -> str | None:
    """The platform on one of whose hosts a link is."""
    return _PLATFORM_OF.get(_known_host(link[:220]))


def profile_name(link: str) -> str | None:
    """The handle or id in a link to an account's page."""
    found = _PROFILE.fullmatch(link) if platform_at(link) else None
    return found[1] or found[2] if found else None


def is_media(link: str) -> bool:
    """Whether it leads to a picture or video that was uploaded with a post, and so is no shared link."""
    return _known_host(link[:220]) in _MEDIA_HOSTS or "facebook.com/photo" in link[:40]
