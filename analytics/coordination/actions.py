"""Turns posts into actions: who retweeted, replied to, linked to or said what, and when."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.coordination.texts import same_texts
from analytics.snapshot import fetch
from cypher.graph import Graph, batches, in_parallel
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.period import Period

KINDS = ("retweet", "link", "reply", "text")
_POSTS = pa.schema(
    {"offset": pa.int64(), "time": pa.int64(), **dict.fromkeys(("id", "kind", "target", "text"), pa.large_string())}
)
_SNOWFLAKE_EPOCH = 1288834974657


def fetch_posts(graph: Graph, period: Period) -> tuple[list[str], pd.DataFrame]:
    """The authors' ids, sorted, and their dated posts, oldest first. `account` is a position among those ids."""
    ids = sorted(id for id, _ in graph.read(statement("accounts/authors"))[0]["authors"])
    tables, size = [], fetch.accounts_for_a_query_of_posts(graph, ids)
    with step("Fetching posts", len(ids)) as advance:
        for first, found in fetch.by_account(graph, statement("posts/dated"), ids, size, **period.parameters()):
            tables.append(pa.table(found | {"offset": np.array(found["offset"], np.int64) + first}, _POSTS))
            advance(size)
    posts = pa.concat_tables(tables)
    tables.clear()
    order, columns = pc.sort_indices(posts, [("time", "ascending"), ("id", "ascending")]), {}
    for name in posts.column_names:  # one at a time, so that there are never two copies of all
        columns[name] = posts[name].take(order).to_pandas()
        posts = posts.drop_columns(name)
        pa.default_memory_pool().release_unused()
    return ids, pd.DataFrame(columns, copy=False).rename(columns={"offset": "account"})


def actions_of(graph: Graph, posts: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each kind, each account's first action on each item that another account also acted on.

    It takes the texts out of `posts`, which are most of its memory. The columns are
    `post` (a row of `posts`), `account`, `time`, `item` (a number) and `name` (the item's id or link).
    Retweets and replies also have the target's `author` (a number) and its time, `origin`; -1 where not known.
    """
    with step("Comparing texts", 1) as advance:
        first_copy = same_texts(posts.pop("text"), advance)
    copies = np.flatnonzero(first_copy >= 0)
    found = {"text": _shared(posts, pd.Series(posts["id"].array[first_copy[copies]], copies))}
    with step("Fetching what was shared", 3) as advance:
        for kind, relationship in (("retweet", "RETWEETS"), ("reply", "REPLIES_TO")):
            found[kind] = _with_origins(graph, _shared(posts, posts["target"][posts["kind"] == relationship]))
            advance(1)
        links = graph.read(statement("posts/shared_links"))[0]
        links = pd.DataFrame(links, dtype=posts["id"].dtype).merge(posts["id"].reset_index())
        found["link"] = _shared(posts, links.sort_values(["index", "url"]).set_index("index")["url"])
    return {kind: found[kind] for kind in KINDS}


def _shared(posts: pd.DataFrame, names: pd.Series) -> pd.DataFrame:
    rows = names.index.to_numpy(np.int64)
    acts = pd.DataFrame({"post": rows, "name": names.array, "item": pd.factorize(names)[0]})
    acts = acts.assign(account=posts["account"].to_numpy()[rows], time=posts["time"].to_numpy()[rows])
    acts = acts.drop_duplicates(["item", "account"])
    return acts[acts["item"].duplicated(keep=False)]


def _with_origins(graph: Graph, acts: pd.DataFrame) -> pd.DataFrame:
    query, names = statement("posts/origins"), acts["name"].unique().tolist()
    runs = in_parallel(lambda ids: pd.DataFrame(graph.read(query, ids=ids)[0]), batches(names, 20_000) or [[]])
    origins = pd.concat(runs).drop_duplicates("id").set_index("id")
    # A tweet that no file holds has no time, but since 2010 its id holds one.
    from_id = [
        ((int(id) >> 22) + _SNOWFLAKE_EPOCH) // 1000 if id.isdecimal() and 14 < len(id) < 20 else -1
        for id in origins.index
    ]
    times = np.where(origins["time"] < 0, from_id, origins["time"]).astype(np.int64)
    authors = np.where(origins["author"] == "", -1, pd.factorize(origins["author"])[0])
    at = origins.index.get_indexer(acts["name"])
    return acts.assign(author=authors[at], origin=np.where(times[at] <= acts["time"], times[at], -1))
