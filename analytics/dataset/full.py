"""Writes what `--full` adds to an export: tweets, hashtags, URLs, the accounts that are not rows, and all their edges.

The tweets are the rows' own, and those that they refer to, however indirectly. The rows keep their numbers, and the
other accounts follow them.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from analytics.dataset.manifest import EdgeType, FullGraph
from analytics.dataset.tensors import empty_tensor, read_tensor, write_tensor
from analytics.features.text import Encoder
from analytics.snapshot import Snapshot, by_accounts
from analytics.snapshot.cache import link
from analytics.snapshot.parts import runs_of_accounts
from cypher.project.files import write_private
from cypher.schema import RELATIONSHIPS
from cypher.serialise import from_json, to_json

TABLES = ("posts", "post_edges")  # of the snapshot
DESCRIPTION = "full.json"  # only in the project's cache; an export has it in its manifest
TWEETS_PER_BATCH = 100_000
_FROM_TWEETS = ("MENTIONS", "REPLIES_TO", "QUOTES", "RETWEETS", "TAGGED", "LINKS_TO")
_TWEETS = pa.schema(
    {"id": pa.string(), "time": pa.timestamp("ms", "UTC"), "kind": pa.string(), "text": pa.string()}
    | {"collected": pa.bool_()}
)

WeightedEdges = tuple[np.ndarray, np.ndarray]  # a 2 x E index, and E weights


def write_graph(snapshot: Snapshot, rows: np.ndarray, relations: Mapping[str, WeightedEdges], folder: Path) -> None:
    """Write the nodes' tables and the edges. `rows` and the ends of the `relations` are the snapshot's numbers."""
    folder.mkdir()
    whole = snapshot.at_all_times()
    posts = whole.read("posts", ["account", "id"], pc.scalar(True))
    authors = posts["account"].to_numpy()
    keys, found = _edges_of_posts(whole, posts["id"])

    own = _numbers(snapshot.read("posts", ["id"], by_accounts(np.sort(rows)))["id"], keys["tweet"])
    references = np.hstack([index for kind, index in found.items() if kind[2] == "tweet"])
    refers_to = sparse.csr_array((np.ones(references.shape[1]), tuple(references)), (len(keys["tweet"]),) * 2)
    steps = dijkstra(refers_to, indices=own, unweighted=True, min_only=True) if len(own) else np.zeros(0)
    nodes = {"tweet": np.flatnonzero(np.isfinite(steps))}
    found = {kind: index[:, np.isin(index[0], nodes["tweet"])] for kind, index in found.items()}
    with_author = nodes["tweet"][nodes["tweet"] < len(authors)]
    found = {("user", "posted", "tweet"): np.stack([authors[with_author], with_author])} | found

    tied = [index[:, np.isin(index, rows).any(axis=0)].ravel() for index, _ in relations.values()]
    others = np.setdiff1d(np.concatenate([authors[with_author], found["tweet", "mentions", "user"][1], *tied]), rows)
    nodes["user"] = np.concatenate([rows, others])
    nodes["hashtag"] = np.unique(found["tweet", "tagged", "hashtag"][1])
    nodes["url"] = np.unique(found["tweet", "links_to", "url"][1])

    snapshot.profiles(others, ["id", "screen_name"]).to_parquet(folder / "other_users.parquet", index=False)
    pq.write_table(pa.table({"id": keys["hashtag"].take(nodes["hashtag"])}), folder / "hashtags.parquet")
    _write_urls(whole, keys["url"].take(nodes["url"]), folder / "urls.parquet")
    _write_tweets(whole, authors, keys["tweet"], nodes["tweet"], folder / "tweets.parquet")
    edges = {("user", name, "user"): each for name, each in relations.items()}
    edges |= {kind: (index, np.ones(index.shape[1], np.float32)) for kind, index in found.items()}
    counts = _write_edges(edges, nodes, folder)
    description = FullGraph({name: len(nodes[name]) for name in ("user", "tweet", "hashtag", "url")}, counts)
    write_private(folder / DESCRIPTION, json.dumps(to_json(description)))


def _numbers(values: pa.ChunkedArray, keys: pa.Array) -> np.ndarray:
    return pc.index_in(values, keys).to_numpy().astype(np.int32)


def _edges_of_posts(
    snapshot: Snapshot, posts: pa.ChunkedArray
) -> tuple[dict[str, pa.Array], dict[tuple[str, str, str], np.ndarray]]:
    """The keys of each type of node, and the edges that start at posts, as positions in those keys.

    The keys of tweets are `posts`, followed by the posts that are referred to and have no known author.
    """
    keys = {"user": pa.array(snapshot.ids.tolist(), pa.large_string()), "tweet": posts.combine_chunks()}
    edges = {}
    for stored in _FROM_TWEETS:
        table = snapshot.read("post_edges", ["id", "target"], pc.field("type") == stored)
        end = RELATIONSHIPS[stored][1].lower()
        known, named = keys.get(end, pa.array([], pa.large_string())), pc.unique(table["target"])
        keys[end] = pa.concat_arrays([known, named.filter(pc.invert(pc.is_in(named, known))).sort()])
        index = np.stack([_numbers(table["id"], keys["tweet"]), _numbers(table["target"], keys[end])])
        edges["tweet", stored.lower(), end] = index
    return keys, edges


def _write_urls(snapshot: Snapshot, ids: pa.Array, path: Path) -> None:
    links = snapshot.read("post_edges", ["target", "url", "domain"], pc.field("type") == "LINKS_TO")
    urls = links.take(pc.index_in(ids, links["target"].combine_chunks())).rename_columns({"target": "id"}).to_pandas()
    urls.assign(domain=urls["domain"].where(urls["domain"] != "")).to_parquet(path, index=False)


def _write_tweets(snapshot: Snapshot, authors: np.ndarray, ids: pa.Array, kept: np.ndarray, path: Path) -> None:
    """The snapshot's posts are sorted by account, so each batch of accounts is a range of `ids`."""
    start = 0
    with pq.ParquetWriter(path, _TWEETS, compression="zstd") as writer:
        for accounts in runs_of_accounts(np.bincount(authors)):
            posts = snapshot.read("posts", [*_TWEETS.names, "known"], by_accounts(accounts))
            first, last = np.searchsorted(kept, [start, start + len(posts)])
            table = posts.take(kept[first:last] - start)
            columns = {name: table[name] for name in _TWEETS.names}
            writer.write_table(
                pa.table(columns | {"kind": pc.if_else(table["known"], table["kind"], None)}).cast(_TWEETS)
            )
            start += len(posts)
        stubs = ids.take(kept[kept >= start])
        columns = {name: pa.nulls(len(stubs)) for name in _TWEETS.names}
        columns |= {"id": stubs, "text": pa.repeat("", len(stubs)), "collected": pa.repeat(False, len(stubs))}
        writer.write_table(pa.table(columns).cast(_TWEETS))


def _write_edges(
    edges: Mapping[tuple[str, str, str], WeightedEdges], nodes: dict[str, np.ndarray], folder: Path
) -> list[EdgeType]:
    """Write the edges between `nodes`, renumbered and sorted, one type after another."""
    positions = {name: pd.Index(numbers) for name, numbers in nodes.items()}
    indices, weights, types = [], [], []
    for (source, name, target), (index, weight) in edges.items():
        index = np.stack([positions[source].get_indexer(index[0]), positions[target].get_indexer(index[1])])
        order = np.lexsort(index[::-1])
        order = order[index.min(axis=0)[order] >= 0]
        indices.append(index[:, order].astype(np.int32))
        weights.append(weight[order])
        types.append(EdgeType(source, name, target, len(order)))
    write_tensor(folder / "full_edge_index.pt", np.concatenate(indices, axis=1, dtype=np.int64), np.int64)
    write_tensor(folder / "full_edge_weight.pt", np.concatenate(weights), np.float32)
    return types


def _description(folder: Path) -> FullGraph:
    return from_json(FullGraph, json.loads((folder / DESCRIPTION).read_bytes()))


def add_to_export(graph: Path, features: Path, export: Path) -> FullGraph:
    """Link the files that `write_graph` and `write_features` wrote into `export`, and return their description."""
    for path in (*graph.iterdir(), *features.iterdir()):
        if path.name != DESCRIPTION:
            link(path, export / path.name)
    return _description(features)


def write_features(graph: Path, encoder: Encoder, folder: Path) -> None:
    """Write the features of the nodes in the folder `graph`. Counts become log2(1 + count).

    A tweet has the vector of its text. A hashtag or a URL has the mean vector of the tweets that hold it.
    """
    folder.mkdir()
    description, scratch = _description(graph), folder / "texts.parquet"
    text_width = _text_vectors(pd.Series(["width"]), encoder, scratch).shape[1]
    index, sizes = read_tensor(graph / "full_edge_index.pt"), description.nodes
    ends = {kind.name: index[:, span] for kind, span in description.spans() if "tweet" in (kind.source, kind.target)}

    def matrix(name: str, sources: str, targets: str) -> sparse.csr_array:
        ones = np.ones(ends[name].shape[1], np.float32)
        return sparse.csr_array((ones, tuple(ends[name])), (sizes[sources], sizes[targets]))

    counted = {"mentions": ends["mentions"][0], "hashtags": ends["tagged"][0], "urls": ends["links_to"][0]}
    counted |= {"replies": ends["replies_to"][1], "quotes": ends["quotes"][1], "retweets": ends["retweets"][1]}
    counts = {name: np.bincount(end, minlength=sizes["tweet"]).astype(np.float32) for name, end in counted.items()}
    holds = {"hashtag": matrix("tagged", "tweet", "hashtag"), "url": matrix("links_to", "tweet", "url")}
    sums = {name: np.zeros((sizes[name], text_width), np.float32) for name in holds}
    texts = [f"text_{number}" for number in range(text_width)]
    names = {"tweet": [*_tweet_properties(_TWEETS.empty_table().to_pandas()), *counts, *texts]}

    x, start = empty_tensor(folder / "tweet_features.pt", (sizes["tweet"], len(names["tweet"]))), 0
    for batch in pq.ParquetFile(graph / "tweets.parquet").iter_batches(TWEETS_PER_BATCH):
        tweets, span = batch.to_pandas(), slice(start, start + len(batch))
        vectors = _text_vectors(tweets["text"], encoder, scratch)
        logs = (np.log2(1 + count[span]) for count in counts.values())
        x[span] = np.column_stack([*_tweet_properties(tweets).values(), *logs, vectors])
        for name, held in holds.items():
            sums[name] += held[span].T @ vectors
        start = span.stop
    for name, held in holds.items():
        uses, accounts = held.sum(axis=0), (matrix("posted", "user", "tweet") @ held).count_nonzero(axis=0)
        columns = [np.log2(1 + uses), np.log2(1 + accounts), sums[name] / uses[:, None]]
        write_tensor(folder / f"{name}_features.pt", np.column_stack(columns), np.float32)
        names[name] = ["tweets", "accounts", *texts]
    write_private(folder / DESCRIPTION, json.dumps(to_json(replace(description, features=names))))


def _tweet_properties(tweets: pd.DataFrame) -> dict[str, np.ndarray]:
    """The time of day is a point on a circle, so that midnight is no break. Without a time it is the centre."""
    angle = (2 * np.pi * ((tweets["time"] - tweets["time"].dt.normalize()) / pd.Timedelta(days=1))).to_numpy()
    found = {f"is_{kind}": tweets["kind"] == kind for kind in ("post", "retweet", "reply", "quote")}
    found |= {"collected": tweets["collected"], "length": np.log2(1 + tweets["text"].str.len())}
    found |= {"time_of_day_sin": np.sin(angle), "time_of_day_cos": np.cos(angle)}
    return {name: np.nan_to_num(np.asarray(column, np.float32)) for name, column in found.items()}


def _text_vectors(texts: pd.Series, encoder: Encoder, scratch: Path) -> np.ndarray:
    """Each text is encoded as if it were the only post of an account."""
    worded = texts[texts != ""]
    pd.DataFrame({"row": worded.index, "text": worded.array}).to_parquet(scratch, index=False)
    vectors = encoder.encode(scratch, len(texts))
    scratch.unlink()
    return vectors
