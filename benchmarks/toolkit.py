"""Runs QUT's coordination-network-toolkit (the `benchmark` extra), which is the baseline for rings."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, redirect_stdout
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow.compute as pc
from measure import measured

from analytics.snapshot import taken
from cypher.graph import Graph


def collected_posts(graph: Graph) -> pd.DataFrame:
    """The collected posts that have a time, as Flocklens read them."""
    with taken(graph, "posts", "uses") as snapshot:
        columns = ["id", "account", "kind", "target", "text", "time"]
        posts = snapshot.read("posts", columns, pc.field("collected") & pc.field("time").is_valid()).to_pandas()
        links = snapshot.read("uses", ["id", "item"], pc.field("kind") == "link").to_pandas()
        urls = links.astype(object).groupby("id")["item"].agg(list)
        return posts.assign(account=snapshot.ids[posts["account"]], urls=posts["id"].map(urls))


def _messages(posts: pd.DataFrame) -> Iterator[tuple]:
    for id, account, kind, target, text, time, urls in posts.itertuples(index=False):
        targets = (target if kind == each else None for each in ("retweet", "reply"))
        yield id, account, account, *targets, text, time / 1000, urls if isinstance(urls, list) else []


def run_toolkit(posts: pd.DataFrame, folder: Path) -> tuple[dict[str, float], set[str]]:
    """The seconds that each of its networks took, and the accounts that act together twice within 60 seconds."""
    from coordination_network_toolkit import compute_networks, preprocess, similarity

    database, seconds, flagged = str(folder / "toolkit.db"), {}, set()
    networks = {
        "co_retweet": compute_networks.compute_co_retweet_parallel,
        "co_link": compute_networks.compute_co_link_network,
        "co_reply": compute_networks.compute_co_reply_network,
        # The default similarity divides by zero on two posts without words.
        "co_similar_tweet": partial(
            compute_networks.compute_co_similar_tweet, similarity_function=similarity.MinDocSizeSimilarity(1)
        ),
    }
    if (posts["text"] == "").all():
        del networks["co_similar_tweet"]
    with redirect_stdout(sys.stderr):
        preprocess.preprocess_data(database, _messages(posts))
        for name, compute in networks.items():
            with measured() as run:
                compute(database, 60, n_threads=os.cpu_count(), min_edge_weight=2)
            seconds[name] = run.seconds
            with closing(sqlite3.connect(database)) as db:
                pairs = db.execute(f"SELECT user_1, user_2 FROM {name}_network WHERE user_1 <> user_2")
                flagged |= {str(account) for pair in pairs for account in pair}
    return seconds, flagged
