"""Finds posts by words, hashtag, link and dates, for the Posts page and the named queries alike."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from cypher import links
from cypher.graph import Graph
from cypher.graph.indexes import ensure_search_indexes
from cypher.graph.statements import statement
from cypher.period import Period
from cypher.query.expression import Words
from cypher.schema import fold_hashtag

MAX_CANDIDATES_PER_READ = 100_000  # each comes with its text


@dataclass(frozen=True)
class Search:
    words: str = ""  # in the syntax of `expression`
    hashtag: str = ""
    link: str = ""  # a site with its subdomains, or an address with those below it
    period: Period = field(default_factory=Period)
    retweets: bool = True
    embedded: bool = False  # also the posts that are known only from inside a retweet or quote
    order: str | None = None  # oldest, newest, or the property that holds one of the platform's counts

    def __bool__(self) -> bool:
        return bool(self.words.strip() or self.hashtag.strip() or self.link.strip() or self.period or self.order)


class Hit(NamedTuple):
    tweet: str
    time: int  # in seconds, or -1
    account: str  # or ""
    cluster: int  # or 0


def find(graph: Graph, search: Search, most: int) -> list[Hit]:
    """The first `most` posts in the search's order. With no order, any `most` posts, oldest first, which is quicker."""
    ensure_search_indexes(graph)
    words = Words(search.words) if search.words.strip() else None
    conditions = {
        "words": words and words.index_query(),
        "hashtag": fold_hashtag(search.hashtag) if search.hashtag.strip() else None,
        "links": link_ids(graph, search.link) if search.link.strip() else None,
    }
    by = next((name for name, value in conditions.items() if value is not None), "dates" if search.period else "all")
    parameters = conditions | search.period.parameters() | {"by": by, "order": search.order}
    parameters |= {"retweets": search.retweets, "embedded": search.embedded, "with_text": words is not None}
    query = statement("posts/search")
    if not search.order:  # even a sort by null would read all matches
        query = re.sub(r" ORDER BY .*?(?=\nSKIP)", "", query, flags=re.DOTALL)
    found: dict[str, Hit] = {}
    # The index finds some posts that do not match, so read extra. More with an order, where a second read sorts again.
    spare = most // (2 if search.order else 10)
    skip, size = 0, most + spare + 100
    while len(found) < most:
        (row,) = graph.read(query, **parameters, skip=skip, limit=size)
        hits = map(Hit, *(row[name] for name in Hit._fields))
        found |= {
            hit.tweet: hit for hit, text in zip(hits, row["text"], strict=True) if not words or words.are_in(text)
        }
        if len(row["text"]) < size:
            break
        skip += size
        size = min(MAX_CANDIDATES_PER_READ, 1000 + 2 * skip * (most - len(found)) // (len(found) + 1))
    first = list(found.values())[:most]
    return first if search.order else sorted(first, key=lambda hit: (hit.time < 0, hit.time, hit.tweet))


def link_ids(graph: Graph, link: str) -> list[str]:
    """The `Url`s of the page that `link` leads to and of those below it, on its site or a subdomain."""
    host, path = re.findall(r"^(?:\w+://)?([^/?#]*)(.*)", link.strip(), re.DOTALL)[0]
    query = statement("posts/links")
    return graph.read(query, id=links.page_id(link), site=links.site(host), path=path.rstrip("/"))[0]["ids"]
