"""Finds the platform of a table's rows, with the evidence for it."""

import re
from collections import Counter
from collections.abc import Iterator

from ingest.columns import names, proofs
from ingest.columns.choice import Choice
from ingest.columns.samples import MOST, share
from ingest.fields import sites

_SLACK = 86_400_000  # milliseconds between a stated time and an id's, for the zone and for a post that was scheduled
_WORDS = {
    "subreddit": "reddit",
    "selftext": "reddit",
    "upvote": "reddit",
    "toot": "mastodon",
    "微博": "weibo",
    "attitudes": "weibo",
    "aweme": "douyin",
}


def find(choice: Choice) -> None:
    """Each row's own address or platform comes first, and then what the user or a layout says."""
    links, named = choice.chosen.get("permalink"), choice.chosen.get("platform")
    shown = Counter(link.platform for link in links.links if link) if links else Counter[str]()
    column = links if shown else named
    if column and (shown := shown or Counter(filter(None, map(sites.platform_named, column.filled)))):
        most = ", for most rows" if len(shown) > 1 else ""
        choice.platform, choice.evidence = shown.most_common(1)[0][0], f"by the column {column.name}{most}"
    elif not choice.platform:
        choice.platform, choice.evidence = next(_signs(choice), (None, None))


def _gaps(choice: Choice, platform: str | None) -> list[int]:
    """By how much each row's time is later than the one in its id, if that is an id of this platform."""
    id, time, time_of = choice.chosen.get("id"), choice.chosen.get("created_at"), sites.ID_TIMES.get(platform or "")
    if not (id and time and time_of):
        return []
    exact = [time_of(int(each)) if each.isdecimal() and 14 < len(each) < 21 else None for each in id.ids]
    return [said - issued for said, issued in proofs.timed(time, exact)]


def zone_by_ids(choice: Choice) -> str | None:
    """The offset from UTC of times that state none. Outside X, an id may be issued a little before its post appears."""
    time, gaps = choice.chosen.get("created_at"), _gaps(choice, choice.platform)
    if not (time and gaps and time.has_clock) or time.tells_zone or choice.layout.zone:
        return None
    [(quarters, count)] = Counter(round(gap / 900_000) for gap in gaps).most_common(1)
    offset = f"{'-' if quarters < 0 else '+'}{abs(quarters) // 4:02}:{abs(quarters) % 4 * 15:02}"
    return offset if count >= MOST * len(gaps) and abs(quarters) <= 14 * 4 else None


def _signs(choice: Choice) -> Iterator[tuple[str, str]]:
    """The surest first."""
    id, time, text, source = map(choice.chosen.get, ("id", "created_at", "text", "source"))
    if id and time:
        if proofs.is_most(proofs.same_times(time, choice.id_times())):
            yield "x", f"by the times in {id.name}"
        for platform in sites.ID_TIMES:
            if proofs.is_most(share(abs(gap) < _SLACK for gap in _gaps(choice, platform))):
                if platform == "tiktok" and text and text.matches(r"[^\u3040-\u30ff]*[\u4e00-\u9fff][^\u3040-\u30ff]*"):
                    yield "douyin", f"by the times in {id.name}, which TikTok's ids hold too, and the Chinese text"
                yield platform, f"by the times in {id.name}"
    keys = [each for each in choice.columns if each.ideas & {"id", "user", "handle", "place"} and each.is_full]
    for column in keys:
        for platform, shape in sites.SHAPES.items():
            if "?" not in column.ideas and column.matches(shape, 0.3):
                yield platform, f"by the form of {column.name}"
    if source and source.matches(".*(Twitter (for|Web)|twitter.com).*", 0.2):
        yield "x", f"by the apps in {source.name}"
    if text and text.matches(r".*//t\.co/.*|RT @\w+:.*", 0.05):
        yield "x", f"by the links and retweets in {text.name}"
    words = {word: column for column in choice.columns for word in names.words(column.name)}
    yield from ((_WORDS[word], f"by the column {words[word].name}") for word in words if word in _WORDS)
    if id and time and time.name == "created_utc" and id.matches(r"(?!\d+$)[a-z0-9]{5,8}"):
        yield "reddit", f"by the column {time.name} and the form of {id.name}"
    for column in choice.columns if text or "id" not in choice.format.columns else ():
        # Links that nearly every row has, and pictures, are the platform's own and were not shared.
        hosts = Counter(map(sites.platform_at, column.filled)).most_common(1)
        is_own = (column.is_full and not column.ideas & {"urls", "expanded"}) or column.mostly(sites.is_media)
        if hosts and hosts[0][0] and hosts[0][1] >= MOST * len(column.filled) and is_own and column is not text:
            yield hosts[0][0], f"by the links in {column.name}"
    for column in (each for each in choice.columns if id and "url" in each.ideas and each.is_full and each.filled):
        site = re.match(r"https?://(?:[\w-]+\.)*?([a-z][a-z0-9]{2,30})(?:\.com?)?\.[a-z]+/", column.filled[0])
        pairs = zip(id.ids if id else (), column.cells, strict=False)
        if site and proofs.is_most(share(len(own) > 3 and own in link and site[1] in link for own, link in pairs)):
            yield site[1], f"by the addresses in {column.name}"
    for column in (each for each in keys if names.words(each.name) == ["video", "id"]):
        if column.matches(r"(?!\d+$)[\w-]{11}"):
            yield "youtube", f"by the form of {column.name}"
    if id and id.matches(r"\d{1,7}") and (word := next((w for w in ("channel", "chat", "peer") if w in words), None)):
        yield "telegram", f"by the column {words[word].name} and the numbers in {id.name}"
    said = {sites.platform_named(word): words[word] for word in words if len(word) > 2 and sites.platform_named(word)}
    for named, column in said.items() if len(said) == 1 else ():
        yield str(named), f"by the name of the column {column.name}"
    handles = choice.chosen["screen_name"].distinct if "screen_name" in choice.chosen else set()
    if len(odd := [each for each in handles if re.fullmatch(r"@?\w+[.-][\w.-]+", each)]) > 1 + len(handles) / 30:
        if 3 * sum(bool(re.fullmatch(r"@.*-[a-z]{1,2}\d[a-z\d]{1,2}", each)) for each in odd) > len(odd):
            yield "youtube", "by the endings that it gives to handles"
        yield sites.UNKNOWN, f"and not X, which has no handles like {min(odd)}"
