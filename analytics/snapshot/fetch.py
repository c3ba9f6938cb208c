"""Copies accounts, posts and edges from the graph into Parquet files. An account's number is its row in `accounts`."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from analytics.features.profile import COLUMNS
from analytics.snapshot.memory import release_memory
from cypher.graph import Graph, Row, in_parallel
from cypher.graph.runs import runs_by_share
from cypher.graph.statements import statement
from cypher.output.progress import step

ACCOUNTS_PER_QUERY = 5000
POSTS_PER_QUERY = 50_000
_KINDS = {"POSTED": "post", "RETWEETS": "retweet", "REPLIES_TO": "reply", "QUOTES": "quote"}
_KINDS |= {"TAGGED": "hashtag", "LINKS_TO": "link", "SHARES": "item"}


def by_account(
    graph: Graph, query: str, ids: list[str], post_counts: np.ndarray | None = None, **parameters: Any
) -> Iterator[tuple[range, Row]]:
    """Run `query` on batches of `ids`. Yields each batch's range of positions, and the one row that it returns."""

    def read(run: range) -> tuple[range, Row]:
        return run, graph.read(query, ids=ids[run.start : run.stop], **parameters)[0]

    return in_parallel(read, runs_of(np.zeros(len(ids)) if post_counts is None else post_counts))


def runs_of(post_counts: np.ndarray) -> list[range]:
    """Cut the accounts into batches for one query each. Without accounts there is one empty batch."""
    return runs_by_share(1 / ACCOUNTS_PER_QUERY + post_counts / POSTS_PER_QUERY) or [range(0)]


def accounts(graph: Graph, path: Path, only: list[str] | None = None) -> None:
    """Every account by id, with its profile and its number of `posts`."""
    ids = sorted(only or graph.read(statement("accounts/ids"))[0]["ids"])
    schema = pa.schema(COLUMNS | {"posts": pa.int64()})
    with pq.ParquetWriter(path, schema, compression="zstd") as writer, step("Fetching accounts", len(ids)) as advance:
        for run, found in by_account(graph, statement("accounts/profiles"), ids):
            writer.write_table(pa.Table.from_pylist(found["users"], schema))
            advance(len(run))


def posts(graph: Graph, accounts: pa.Table, path: Path) -> None:
    """`kind` is post, retweet, reply or quote, and `target` is the post referred to. A stub is not `known`."""

    def columns(run: Row) -> Row:
        flags, found = np.array(run["flags"], np.int8), _post_columns(run, "target", "text")
        # A retweet whose original was not collected keeps its own text, without the leading "RT @name:".
        bare = pc.replace_substring_regex(found["text"], r"^RT @\w+:? ?", "")
        found["text"] = pc.if_else(pc.equal(found["kind"], "retweet"), bare, found["text"])
        return found | {"collected": flags & 1 > 0, "known": flags & 2 > 0, "promoted": flags & 4 > 0}

    _write(graph, accounts, path, "posts", statement("posts/of_accounts"), columns, "id")


def uses(graph: Graph, accounts: pa.Table, path: Path) -> None:
    """A row for each hashtag, link or item (its `kind`) in the post `id`: the `item`, and a link's `domain`."""
    query = statement("posts/uses")
    _write(graph, accounts, path, "hashtags and links", query, lambda run: _post_columns(run, "item", "domain"), "id")


def post_edges(graph: Graph, accounts: pa.Table, path: Path) -> None:
    """A row for each relationship from the post `id`: its `type`, its `target`'s key, a link's `url` and `domain`."""

    def columns(run: Row) -> Row:
        return {name: pa.array(run[name], pa.large_string()) for name in ("id", "type", "target", "url", "domain")}

    _write(graph, accounts, path, "the posts' edges", statement("posts/edges"), columns, "id")


def _post_columns(run: Row, *texts: str) -> Row:
    time = np.array(run["time"], np.int64)  # in milliseconds
    found = {name: pa.array(run[name], pa.large_string()) for name in ("id", *texts)}
    kinds = pa.array([_KINDS[kind] for kind in run["kind"]], pa.large_string())
    return found | {"time": pa.array(time, mask=time < 0), "kind": kinds}


def edges(name: str, graph: Graph, accounts: pa.Table, path: Path) -> None:
    """The relationships of one type, from `account` to `target`, with their `weight`."""
    numbers = {id: number for number, id in enumerate(accounts["id"].to_pylist())}

    def columns(run: Row) -> Row:
        targets = np.fromiter(map(numbers.__getitem__, run["target"]), np.int32)
        return {"target": targets, "weight": np.array(run["weight"], np.float64)}

    _write(graph, accounts, path, "edges", statement("relations/edges", MENTIONED=name), columns, "target")


def _write(
    graph: Graph, accounts: pa.Table, path: Path, what: str, query: str, columns: Callable[[Row], Row], order: str
) -> None:
    """Each batch of accounts is one row group, so that a reader can skip to the accounts that it wants."""
    ids = accounts["id"].to_pylist()
    with ExitStack() as stack, step(f"Fetching {what}", len(ids)) as advance:
        for run, found in by_account(graph, query, ids, accounts["posts"].to_numpy()):
            table = pa.table({"account": np.array(found["offset"], np.int32) + run.start} | columns(found))
            if not run.start:
                writer = stack.enter_context(pq.ParquetWriter(path, table.schema, compression="zstd"))
            writer.write_table(table.sort_by([("account", "ascending"), (order, "ascending")]))
            advance(len(run))
    release_memory()
