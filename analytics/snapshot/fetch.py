"""Reads from the graph the tables that exports and analyses are made of."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from analytics.features.profile import COLUMNS
from cypher.graph import Graph, Row, batches, in_parallel
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.period import Period

ACCOUNTS_A_QUERY = 5000
POSTS_A_QUERY = 50_000
KINDS = {"POSTED": "post", "RETWEETS": "retweet", "REPLIES_TO": "reply", "QUOTES": "quote"}
POSTS = pa.schema(
    {"row": pa.int64(), "id": pa.string(), "time": pa.timestamp("ms", "UTC"), "kind": pa.string(), "text": pa.string()}
)


def row_ids(graph: Graph, period: Period | None = None) -> list[str]:
    """The collected accounts, which are an export's rows, in order."""
    return sorted(graph.read(statement("accounts/collected"), **(period or Period()).parameters())[0]["ids"])


def by_account(
    graph: Graph, query: str, ids: list[str], size: int = ACCOUNTS_A_QUERY, **parameters: Any
) -> Iterator[tuple[int, Row]]:
    """Run `query` on runs of `ids`, and yield where each run starts with its one row."""

    def run(first: int) -> tuple[int, Row]:
        return first, graph.read(query, ids=ids[first : first + size], **parameters)[0]

    return in_parallel(run, range(0, max(len(ids), 1), size))


def profiles(graph: Graph, ids: list[str]) -> pd.DataFrame:
    schema, tables = pa.schema(COLUMNS), []
    with step("Fetching accounts", len(ids)) as advance:
        for _, run in by_account(graph, statement("accounts/profiles"), ids):
            tables.append(pa.Table.from_pylist(run["users"], schema))
            advance(ACCOUNTS_A_QUERY)
    table = pa.concat_tables(tables)
    return table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}.get)


def accounts_for_a_query_of_posts(graph: Graph, ids: list[str]) -> int:
    """How many of `ids` to ask for at once, so that no run of them has many more posts than POSTS_A_QUERY."""
    runs = by_account(graph, statement("accounts/post_counts"), ids)
    ends, size = np.cumsum([0, *(count for _, run in runs for count in run["counts"])]), ACCOUNTS_A_QUERY
    while size > 1 and np.diff(ends[::size], append=ends[-1]).max() > POSTS_A_QUERY:
        size //= 2
    return size


def write_posts(graph: Graph, ids: list[str], path: Path, period: Period | None = None) -> int:
    """Write every row's posts to `path`, by row and then id, and return how many there are."""
    count, size = 0, accounts_for_a_query_of_posts(graph, ids)
    runs = by_account(graph, statement("posts/of_accounts"), ids, size, **(period or Period()).parameters())
    with pq.ParquetWriter(path, POSTS, compression="zstd") as writer, step("Fetching posts", len(ids)) as advance:
        for first, found in runs:
            time = np.array(found["time"], np.int64)
            # A retweet whose original is in no file keeps its own text, less the name before it.
            kinds = pa.array([KINDS[kind] for kind in found["kind"]], pa.string())
            text = pa.array(found["text"], pa.string())
            text = pc.if_else(pc.equal(kinds, "retweet"), pc.replace_substring_regex(text, r"^RT @\w+:? ?", ""), text)
            rows = np.array(found["offset"], np.int64) + first
            table = pa.table([rows, found["id"], pa.array(time, mask=time < 0), kinds, text], schema=POSTS)
            writer.write_table(table.sort_by([("row", "ascending"), ("id", "ascending")]))
            count += len(table)
            advance(size)
    return count


def relationships(graph: Graph, ids: list[str], names: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """By type, the relationships from rows: `row`, `target` (an id), `column` (its row, or -1) and `weight`."""
    schema = pa.schema({"row": pa.int32(), "target": pa.large_string(), "weight": pa.float64()})
    counts, rows = graph.relationship_counts(), pa.array(ids, pa.large_string())

    def of_type(name: str) -> pd.DataFrame:
        tables = []
        for first, run in by_account(graph, statement("relations/edges", MENTIONED=name), ids):
            table = pa.table([np.array(run["offset"], np.int32) + first, run["target"], run["weight"]], schema=schema)
            tables.append(table.sort_by([("row", "ascending"), ("target", "ascending")]))
            advance(len(table))
        table = pa.concat_tables(tables)
        return table.append_column("column", pc.index_in(table["target"], rows).fill_null(-1)).to_pandas()

    with step("Fetching edges", sum(counts[name] for name in names)) as advance:
        for name in names:
            yield name, of_type(name)
    pa.default_memory_pool().release_unused()


def screen_names(graph: Graph, ids: list[str]) -> dict[str, str]:
    query = statement("accounts/handles")
    return {id: name for batch in batches(ids, 50_000) for id, name in graph.read(query, ids=batch)[0]["pairs"]}


def tweets(graph: Graph, ids: list[str]) -> dict[str, Row]:
    """Each tweet's `text`, `account` and `screen_name`, by id."""
    return {row["id"]: row for batch in batches(ids, 20_000) for row in graph.read(statement("posts/texts"), ids=batch)}
