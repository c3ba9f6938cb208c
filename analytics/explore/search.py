"""Searches posts by words, hashtag, link and dates, and sums up who posted them, when, and in which clusters."""

import re
from dataclasses import dataclass, field

import pandas as pd

from cypher import links
from cypher.graph import Graph
from cypher.graph.indexes import ensure_search_indexes
from cypher.graph.statements import statement
from cypher.period import Period
from cypher.schema import fold_hashtag

MOST = 20_000


@dataclass(frozen=True)
class Search:
    words: str = ""  # all must occur; "in quotes" they must stand together
    hashtag: str = ""
    link: str = ""  # a site, or the start of an address
    period: Period = field(default_factory=Period)
    retweets: bool = True

    def __bool__(self) -> bool:
        return bool(self.words.strip() or self.hashtag.strip() or self.link.strip() or self.period)


@dataclass(frozen=True)
class Matches:
    tweets: list[str]  # oldest first, and last those without a time
    cut: bool  # more posts match, and these are no random sample of them
    days: dict[str, int]
    accounts: dict[str, int]  # who posted most comes first
    clusters: dict[int, int]  # 0 is no cluster

    def page(self, skip: int, size: int, newest_first: bool = False) -> list[str]:
        dated = sum(self.days.values())
        return (self.tweets[:dated][::-1] + self.tweets[dated:] if newest_first else self.tweets)[skip : skip + size]


def find(graph: Graph, search: Search, most: int = MOST) -> Matches:
    ensure_search_indexes(graph)
    conditions = {
        "words": _phrases(search.words) if search.words.strip() else None,
        "hashtag": fold_hashtag(search.hashtag) if search.hashtag.strip() else None,
        "links": _links(graph, search.link.strip()) if search.link.strip() else None,
    }
    by = next((name for name, value in conditions.items() if value is not None), "dates")
    parameters = conditions | search.period.parameters() | {"by": by, "retweets": search.retweets, "most": most + 1}
    found = pd.DataFrame(graph.read(statement("posts/search"), **parameters)[0])
    posts = found[:most].assign(undated=found["time"] < 0).sort_values(["undated", "time", "tweet"])
    days = (posts["time"][~posts["undated"]] // 86400).value_counts()
    return Matches(
        posts["tweet"].tolist(),
        len(found) > most,
        {f"{pd.Timestamp(day, unit='D'):%Y-%m-%d}": count for day, count in days.items()},
        posts["account"][posts["account"] != ""].value_counts().to_dict(),
        posts["cluster"].value_counts().to_dict(),
    )


def _phrases(words: str) -> str:
    """A Lucene query in which every word is quoted, so that nothing in it counts as search syntax."""
    phrases = re.findall(r'"([^"]*)"|([^\s"]+)', words.replace("\\", " "))
    return " ".join(f'+"{quoted or word}"' for quoted, word in phrases) or '""'


def _links(graph: Graph, link: str) -> list[str]:
    """The page that `link` leads to, and those whose addresses begin with it."""
    host, path = re.findall(r"^(?:\w+://)?([^/?#]*)(.*)", link, re.DOTALL)[0]
    found = graph.read(statement("posts/links"), domain=links.site(host), path=path.rstrip("/"))
    return [links.page_id(link), *found[0]["ids"]]
