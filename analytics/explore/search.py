"""Sums up the posts that a search finds: who posted them, when, and in which clusters."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from analytics.explore.coverage.record import Bars
from cypher.graph import Graph, Row, accounts
from cypher.period import DAY, Period, iso
from cypher.query import posts
from cypher.query.posts import Search

MAX_MATCHES = 20_000
COLUMNS = ("tweet", "time", "account", "screen_name", "kind", "text", "retweets", "replies", "quotes", "likes")


@dataclass(frozen=True)
class Matches:
    tweets: list[str]  # in the search's order, and last those that lack what it sorts by
    cut: bool  # more posts match, and these are no random sample of them
    times: list[int]  # in seconds, of those that have one
    accounts: dict[str, int]  # matches by account, the most first
    clusters: dict[int, int]  # matches by cluster, with 0 for accounts in none

    @property
    def days(self) -> dict[str, int]:
        return {iso(day * DAY)[:10]: count for day, count in Counter(time // DAY for time in self.times).items()}

    def within(self, bars: Bars) -> Bars:
        """The matches in each of the collection's bars."""
        places = (np.array(self.times, np.int64) - int(datetime.fromisoformat(bars.start).timestamp())) // bars.step
        inside = places[(places >= 0) & (places < len(bars.posts))]
        return replace(bars, posts=np.bincount(inside, minlength=len(bars.posts)).tolist())


def find(graph: Graph, search: Search, most: int = MAX_MATCHES) -> Matches:
    found = posts.find(graph, search, most + 1)
    hits = found[:most]
    return Matches(
        [hit.tweet for hit in hits],
        len(found) > most,
        [hit.time for hit in hits if hit.time >= 0],
        dict(Counter(hit.account for hit in hits if hit.account).most_common()),
        dict(Counter(hit.cluster for hit in hits).most_common()),
    )


def advice(graph: Graph, search: Search) -> list[str]:
    """For a search that finds nothing, a sentence for each condition whose removal would give matches."""
    wider = {
        "Some posts match on other dates.": replace(search, period=Period()),
        "Some retweets match.": replace(search, retweets=True),
        "Some posts match that are known only from a retweet or a quote.": replace(search, embedded=True),
        "Some posts match without the words.": replace(search, words=""),
        "Some posts match without the hashtag.": replace(search, hashtag=""),
        "Some posts match without the link.": replace(search, link=""),
    }
    others = {sentence: replace(other, order=None) for sentence, other in wider.items() if other != search}
    return [sentence for sentence, other in others.items() if other and posts.find(graph, other, 1)]


def rows(graph: Graph, tweets: list[str]) -> list[Row]:
    """Each post with the COLUMNS. A retweet has no counts, since they would be its original's."""
    return [
        post | (dict.fromkeys(counts) if post["kind"] == "retweet" else counts)
        for post, counts in zip(accounts.posts(graph, tweets), accounts.counts(graph, tweets), strict=True)
    ]
