"""Stores stories or topics: their record, the table of their posts, and their nodes in the graph."""

from functools import partial

import numpy as np
import pandas as pd

from analytics.snapshot import Snapshot
from analytics.stories.candidates import DatedPosts
from analytics.stories.members import members_file, topics_of_stories
from cypher.graph import Graph, Row, in_parallel
from cypher.graph.found import remove_nodes
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.project.files import writing
from cypher.results import ledger
from cypher.results.records import Result

POSTS_PER_WRITE = 20_000


def members_table(snapshot: Snapshot, posts: DatedPosts, by_rank: list[np.ndarray]) -> pd.DataFrame:
    """A row for each post in each story or topic, by `rank` and `time`."""
    rows = np.concatenate([np.zeros(0, int), *by_rank])
    return pd.DataFrame(
        {
            "rank": np.repeat(np.arange(len(by_rank), dtype=np.int32) + 1, list(map(len, by_rank))),
            "post": posts.table["id"].array[rows],
            "account": snapshot.ids.array[posts.accounts[rows]],
            "time": posts.times[rows],
        }
    )


def publish(graph: Graph, result: Result, members: pd.DataFrame, nodes: list[Row]) -> None:
    """`nodes` are the properties of each story or topic, by rank."""
    assert result.NODES
    query = partial(statement, Topic=result.NODES)
    with ledger.publishing(graph, result), step(f"Writing the {result.KIND}", len(members)) as advance:
        with writing(members_file(graph.project, result.KIND)) as staged:
            members.to_parquet(staged, index=False, row_group_size=100_000)
        remove_nodes(graph, result.NODES)
        made = graph.write(query("found/create"), nodes=nodes)[0]["made"]

        def connect(start: int) -> int:
            some = members.iloc[start : start + POSTS_PER_WRITE]
            ranks, firsts = np.unique(some["rank"], return_index=True)
            posts = np.split(some["post"].to_numpy(object), firsts[1:])
            parts = [[made[rank - 1], ids.tolist()] for rank, ids in zip(ranks, posts, strict=True)]
            graph.write(query("found/connect"), parts=parts)
            return len(some)

        for written in in_parallel(connect, range(0, len(members), POSTS_PER_WRITE)):
            advance(written)
        graph.write(statement("found/connect_stories"), pairs=list(topics_of_stories(graph.project).items()))
