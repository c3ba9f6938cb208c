"""Whether a hashtag or a site belongs to many accounts, or mostly to a few."""

from collections.abc import Collection, Iterable

import pandas as pd
import pyarrow.compute as pc

from analytics.snapshot import taken
from cypher.graph import Graph
from cypher.query.words import fold

TOP_ACCOUNTS, MAX_TOP_SHARE = 3, 1 / 3  # its three most active users may have written at most a third of its posts
MIN_LETTERS_WITHIN = 8  # a shorter name is found inside too many ordinary words


def own_posts(graph: Graph, field: str, names: Collection[str]) -> dict[str, pd.Series]:
    """For each of these `hashtags` or `domains`, how many posts of each account have it, at any time.

    Retweets don't count: they would make one account's site look like everybody's.
    """
    if not names:
        return {}
    kind, name = ("hashtag", pc.field("item")) if field == "hashtags" else ("link", pc.field("domain"))
    with taken(graph, "posts", "uses") as snapshot:
        whole, columns = snapshot.at_all_times(), {"name": name, "account": pc.field("account"), "id": pc.field("id")}
        uses = whole.read("uses", columns, (pc.field("kind") == kind) & name.isin(list(names))).to_pandas()
        retweets = whole.read("posts", ["id"], pc.field("kind") == "retweet").to_pandas()["id"]
        uses = uses[~uses["id"].isin(retweets)].drop_duplicates()
        uses["account"] = snapshot.ids[uses["account"]]
    return {str(each): some["account"].value_counts() for each, some in uses.groupby("name")}


def is_wide(posts: pd.Series, fewest: int) -> bool:
    """Whether a hashtag or site is widely used. `posts` has a count for each account that used it."""
    return bool(len(posts) >= fewest and posts.nlargest(TOP_ACCOUNTS).sum() <= MAX_TOP_SHARE * posts.sum())


def account_names(graph: Graph) -> set[str]:
    """The `spellings` of every account that the project knows."""
    with taken(graph) as snapshot:
        profiles = snapshot.profiles(columns=["screen_name", "name"])
    return spellings(profiles["screen_name"].dropna(), profiles["name"].dropna())


def spellings(handles: Iterable[str], names: Iterable[str]) -> set[str]:
    """The names as a hashtag or site would spell them. A handle also counts without its server or final digits."""
    found = set(map(_letters, names))
    for handle in handles:
        local = _letters(handle.partition("@")[0].partition(".")[0])
        found |= {_letters(handle), local, local.rstrip("0123456789")}
    return found - {""}


def spells_a_name(topic: str, names: set[str]) -> bool:
    """Whether a hashtag or a part of a site's address is one of these `spellings`, or holds a long one."""
    first, *others = map(_letters, topic.split("."))
    whole = _letters(topic)
    within = (whole[a:b] for a in range(len(whole)) for b in range(a + MIN_LETTERS_WITHIN, len(whole) + 1))
    # Endings such as `co` and `org` name nobody.
    parts = (whole, first, first.rstrip("0123456789"), *(part for part in others if len(part) > 3))
    return not (names.isdisjoint(parts) and names.isdisjoint(within))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))
