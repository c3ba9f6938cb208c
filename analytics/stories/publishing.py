"""Stores stories or topics: their record, the table of their posts, and their nodes in the graph."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analytics.snapshot import Snapshot
from analytics.stories.candidates import DatedPosts
from analytics.stories.members import members_file, topics_of_stories
from cypher.graph import Graph, Row, in_parallel
from cypher.graph.found import remove_nodes
from cypher.graph.runs import runs_by_share
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.project.files import writing
from cypher.results import ledger
from cypher.results.records import Result

POSTS_PER_WRITE, POSTS_PER_READ = 20_000, 200_000
Part = tuple[str, list[str]]  # the element id of a story or topic, and the ids of some of its posts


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
    """`nodes` are the properties of each story or topic, by rank. Only what differs in the graph is written."""
    assert result.NODES
    with ledger.publishing(graph, result), step(f"Writing the {result.KIND}", len(members)) as advance:
        with writing(members_file(graph.project, result.KIND)) as staged:
            members.to_parquet(staged, index=False, row_group_size=100_000)
        by_id = {node["id"]: node for node in nodes}
        remove_nodes(graph, result.NODES, kept=list(by_id))
        made = graph.write(statement("found/create", Topic=result.NODES), nodes=by_id)[0]["made"]
        new, gone = _differences(graph, made, members)
        for parts in _in_batches(made, gone):
            graph.write(statement("found/leave"), parts=parts)
        advance(len(members) - len(new))

        def connect(parts: list[Part]) -> int:
            graph.write(statement("found/connect"), parts=parts)
            return sum(len(posts) for _, posts in parts)

        for written in in_parallel(connect, _in_batches(made, new)):
            advance(written)
        topics = {str(story): topic for story, topic in topics_of_stories(graph.project).items()}
        graph.write(statement("found/connect_stories"), topics=topics)


def _differences(graph: Graph, nodes: list[str], members: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `rank` and `post` of the members that the graph lacks, and of those that it should no longer have."""
    starts = np.searchsorted(members["rank"], np.arange(len(nodes) + 1) + 1)
    is_new, gone = np.ones(len(members), bool), list[tuple[int, str]]()
    for run in runs_by_share(np.diff(starts) / POSTS_PER_READ):
        rows = graph.read(statement("found/members"), nodes=nodes[run.start : run.stop])
        held = {row["node"]: set(row["posts"]) for row in rows}
        for at in run:
            if there := held[nodes[at]]:
                wanted = members["post"].iloc[starts[at] : starts[at + 1]].tolist()
                is_new[starts[at] : starts[at + 1]] = [post not in there for post in wanted]
                gone += [(at + 1, post) for post in there.difference(wanted)]
    return members.loc[is_new, ["rank", "post"]], pd.DataFrame(gone, columns=["rank", "post"])


def _in_batches(nodes: list[str], members: pd.DataFrame) -> Iterator[list[Part]]:
    for start in range(0, len(members), POSTS_PER_WRITE):
        some = members.iloc[start : start + POSTS_PER_WRITE]
        ranks, firsts = np.unique(some["rank"], return_index=True)
        posts = np.split(some["post"].to_numpy(object), firsts[1:])
        yield [(nodes[rank - 1], ids.tolist()) for rank, ids in zip(ranks, posts, strict=True)]
