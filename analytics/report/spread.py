"""Whether a hashtag or a site belongs to many accounts, or mostly to a few."""

from collections.abc import Collection

import pandas as pd
import pyarrow.compute as pc

from analytics.snapshot import taken
from cypher.graph import Graph

KEENEST = 3  # accounts, which together may have written this share of its posts:
MOST_SHARE = 1 / 3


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
    """`posts` has a count for each account that used the thing."""
    return bool(len(posts) >= fewest and posts.nlargest(KEENEST).sum() <= MOST_SHARE * posts.sum())
