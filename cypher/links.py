"""Links: an address without its tracking, and the page that several addresses have in common.

Stored projects depend on these rules, so we keep our own: a library's could change between releases.
"""

import hashlib
import re
from contextlib import suppress
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple
from urllib.parse import quote, unquote, unquote_plus

_PARTS = re.compile(r"(?:(https?)://)?(?=[^\s/?#]+\.[^\s/?#])([^\s/?#]+)([^?#]*)(?:\?([^#]*))?(?:#(.*))?", re.I | re.S)
_SAME_SITE = {"twitter.com": "x.com", "youtu.be": "youtube.com", "fb.com": "facebook.com", "bbc.co.uk": "bbc.com"}
_SAME_SITE |= {"old.reddit.com": "reddit.com", "web.facebook.com": "facebook.com", "telegram.me": "t.me"}
# Parameters that mean tracking on any site.
_TRACKING = re.compile(
    r"(?:utm_\w*|fbclid|gclid|gclsrc|dclid|gbraid|wbraid|msclkid|yclid|twclid|ttclid|igshid|igsh|mc_cid|mc_eid|mkt_tok"
    r"|_ga|_gl|_hsenc|_hsmi|ref_src|ref_url|__twitter_impression|xtor|at_(?:medium|campaign|custom\d|link|ptr|format|bbc)\w*"
    r"|ns_(?:m?channel|source|campaign|linkname|fee)|Echobox|mibextid|guccounter|guce_referrer\w*)(?:=|$)",
    re.IGNORECASE,
)
# Parameters that mean tracking on one site and its subdomains. On another site, the same name may choose the page.
_SITE_TRACKING = {
    "x.com": r"s|t|lang|mx",
    "youtube.com": r"feature|si|pp|ab_channel|app",
    "open.spotify.com": r"si",
    "facebook.com": r"sfnsn|__\w+.*|_rd[cr]|rdid|share_url|f?ref|fs|s|extid|paipv|eav|wtsid|locale|notif_\w+",
    "instagram.com": r"hl|img_index",
    "linkedin.com": r"trk|rcm|trackingId",
    "nytimes.com": r"smid|smtyp|referringSource|unlocked_article_code|sgrp|pvid|partner|emc|ref|_r|referrer"
    r"|searchResultPosition",
    "reddit.com": r"share_id|rdt",
    "substack.com": r"r|s|sd|publication_id|post_id|isFreemail|token|triedRedirect|showWelcomeOnShare",
    "t.me": r"single|embed|mode",
    "theguardian.com": r"CMP",
    "tiktok.com": r"(?!q$).*",
    "washingtonpost.com": r"pwapi_token|itid|tid",
    "actblue.com": r"refcode\d?",
    "bloomberg.com": r"cmpid",
    "cnbc.com": r"__source|taid",
    **dict.fromkeys(("cbsnews.com", "cnet.com", "zdnet.com"), r"ftag|linkId"),
    **dict.fromkeys(("apnews.com", "reuters.com"), r"taid"),
    **dict.fromkeys(("aol.com", "huffingtonpost.com", "huffpost.com", "techcrunch.com", "yahoo.com"), r"ncid"),
    **dict.fromkeys(("bbc.com", "msn.com"), r"ocid"),
    **dict.fromkeys(("newyorker.com", "vanityfair.com", "wired.com"), r"mbid"),
}
# A link through one of these does not tell which site it leads to.
SHORTENERS = files("cypher").joinpath("shorteners.txt").read_text().split()
_TELEGRAM_CHAT = re.compile(r"(?:/s)?(/(?!joinchat/)\w+(?:/\d+)*)")
_STATUS = re.compile(r"/(?:i/web|\w+)/status(?:es)?/(\d+)(?:/.*)?", re.IGNORECASE)
_VIDEO = re.compile(r"/(?:shorts|embed|live|v)/([\w-]+)")
# Escapes of #, %, / and ?, which would change an address's meaning if they were undone.
_RESERVED = re.compile(r"(%(?:2[35Ff]|3[Ff]))")


class Address(NamedTuple):
    scheme: str
    host: str
    path: str
    parameters: list[str]
    fragment: str

    def __str__(self) -> str:
        query = "?" + "&".join(self.parameters) if self.parameters else ""
        fragment = f"#{self.fragment}" if self.fragment else ""
        return f"{self.scheme}://{self.host}{self.path}{query}{fragment}"


def parse(url: str) -> Address | None:
    """The address without its tracking parameters and highlighted text. It still leads to the same page."""
    if not (parts := _PARTS.fullmatch(url.strip())):
        return None
    scheme, host, path, query, fragment = parts.groups("")
    host, fragment, parameters = host.lower(), fragment.partition(":~:")[0], []
    if query:
        name = site(host)
        local = _SITE_TRACKING.get(name) or _SITE_TRACKING.get(name.partition(".")[2], "")
        pairs = (pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
        parameters = [pair for pair in pairs if not (local and re.fullmatch(local, pair.partition("=")[0]))]
    fragment = "" if _TRACKING.match(fragment) else fragment
    return Address(scheme.lower() or "http", host, "" if path == "/" else path, parameters, fragment)


@lru_cache(maxsize=65536)
def site(host: str) -> str:
    """A host as `Url.domain` holds it: without user, port, `www.` or `m.`, and under the site's main name."""
    name = host.strip().lower().rpartition("@")[2].partition(":")[0].rstrip(".")
    name = re.sub(r"^(?:www\d?|m|mobile)\.(?=.+\.)|(?<=\.)m\.(?=wiki)", "", name)
    with suppress(UnicodeError):
        name = name.encode("idna").decode() if not name.isascii() and len(name) < 256 else name
    return _SAME_SITE.get(name, name)


@lru_cache(maxsize=65536)
def page(url: str) -> str:
    """A key that is the same for all addresses of one page. It begins with the site, and need not be an address."""
    if not (address := parse(url)):
        return url
    name, path, parameters, fragment = site(address.host), address.path, address.parameters, address.fragment
    if "%" in path or not path.isascii():
        parts = _RESERVED.split(path)
        path = "".join(
            part.upper() if at % 2 else _escaped(unquote(part, errors="surrogateescape"))
            for at, part in enumerate(parts)
        )
    path = path.rstrip("/")
    if name == "x.com":  # any handle leads to the post
        status = _STATUS.fullmatch(path)
        path, parameters, fragment = (
            (f"/i/status/{status[1]}", [], "") if status else (path.lower(), parameters, fragment)
        )
    elif name == "youtube.com" and (video := _video(address)):
        path, parameters, fragment = "/watch", [f"v={video}"], ""
    elif name == "t.me" and (chat := _TELEGRAM_CHAT.fullmatch(path)):  # `/s/` is its preview on the web
        path = chat[1].lower()
    elif name == "open.substack.com" and (post := re.fullmatch(r"/pub/([\w-]+)(/p/.*)", path)):
        name, path = f"{post[1].lower()}.substack.com", post[2]
    port = address.host.rpartition("@")[2].partition(":")[2]
    pairs = (
        [_escaped(unquote_plus(part, errors="surrogateescape"), "") for part in pair.split("=", 1)]
        for pair in parameters
    )
    host = name if port in ("", "80", "443") else f"{name}:{port}"
    return str(Address("", host, path, sorted(map("=".join, pairs)), fragment)).removeprefix("://")


def _escaped(text: str, safe: str = "/:@!$&'()*+,;=%[]|") -> str:
    return quote(text, safe, errors="surrogateescape")


def _video(address: Address) -> str | None:
    if address.host.endswith("youtu.be"):
        return address.path.strip("/")
    if address.path.rstrip("/") == "/watch":
        return next((pair[2:] for pair in address.parameters if pair.startswith("v=")), None)
    found = _VIDEO.match(address.path)
    return found[1] if found and found[1] != "videoseries" else None


def page_id(url: str) -> str:
    """The `id` of the `Url` that an address leads to."""
    return hashlib.sha256(page(url).encode(errors="replace")).hexdigest()[:32]
