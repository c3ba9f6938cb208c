"""The posts that have a time, oldest first, with their texts, hashtags and links."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.snapshot import Snapshot, by_accounts
from analytics.snapshot.memory import release_memory
from analytics.snapshot.parts import runs_of_accounts
from cypher.output.progress import Advance

POSTS_PER_BATCH = 200_000
UNDATED = 2**40  # in place of a time, and later than any
FIRST_COPIES = "first_copies"  # for `Snapshot.shared`: the `same_texts` of all `dated_posts`


def dated_posts(snapshot: Snapshot, undated_too: bool = False) -> pd.DataFrame:
    """The dated posts other than adverts, oldest first, with `time` in seconds. `texts_of` has their texts."""
    field = pc.field
    wanted = {name: field(name) for name in ("id", "kind", "target", "collected")}
    wanted |= {
        "account": field("account").cast(pa.int64()),
        "time": pc.coalesce(pc.divide(field("time"), 1000), UNDATED),
    }
    has_time = field("time").is_valid()
    posts = snapshot.read(
        "posts", wanted, (has_time | field("known") if undated_too else has_time) & ~field("promoted")
    )
    order, columns = pc.sort_indices(posts, [("time", "ascending"), ("id", "ascending")]), {}
    for name in posts.column_names:  # one at a time, so that there are never two copies of all
        columns[name] = posts[name].take(order).to_pandas(strings_to_categorical=name == "kind")
        posts = posts.drop_columns(name)
        release_memory()
    return pd.DataFrame(columns, copy=False)


def with_rows(
    snapshot: Snapshot, posts: pd.DataFrame, table: str, columns: list[str], where: pc.Expression
) -> Iterator[pa.Table]:
    """The rows of `table` for `posts`, in parts that split no post. Each is sorted by `row`, the place in `posts`."""
    accounts, ids = posts["account"].to_numpy(), posts["id"].array
    by_account, counts, start = np.argsort(accounts), np.bincount(accounts), 0
    for some in runs_of_accounts(counts):
        rows = by_account[start : start + counts[some].sum()]
        start += len(rows)
        found = snapshot.read(table, ["id", *columns], where & by_accounts(some))
        at = pc.index_in(found["id"], pa.array(ids[rows], pa.large_string()))
        found = found.drop_columns("id").filter(at.is_valid())
        yield found.append_column("row", pa.array(rows[at.drop_null().to_numpy()])).sort_by("row")


def texts_of(snapshot: Snapshot, posts: pd.DataFrame, advance: Advance) -> Iterator[pa.Array]:
    """The texts of `posts`, in their order and in batches. A retweet's is null. Progress counts posts."""
    bounds = [*range(0, len(posts), POSTS_PER_BATCH), len(posts)]
    batches: list[list[pa.Table]] = [[] for _ in bounds[1:]]
    for part in with_rows(snapshot, posts, "posts", ["text"], pc.field("kind") != "retweet"):
        for pieces, (start, end) in zip(batches, pairwise(np.searchsorted(part["row"], bounds)), strict=True):
            pieces.append(part.take(np.arange(start, end)))  # a slice would keep all of the part
    for start, end in pairwise(bounds):
        yield _in_order(pa.concat_tables(batches.pop(0)), start, end)
        release_memory()
        advance(end - start)


def _in_order(found: pa.Table, start: int, end: int) -> pa.Array:
    """The text of each row from `start` to `end`, or null."""
    at = np.full(end - start, -1)
    at[found["row"].to_numpy() - start] = np.arange(len(found))
    return found["text"].take(pa.array(at, mask=at < 0)).combine_chunks()
