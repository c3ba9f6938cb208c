"""Compares coordination detection with QUT's coordination-network-toolkit (the `benchmark` extra) on synthetic tweets.

    python benchmarks/coordination.py [--tweets 1000000] [--users 50000]    # speed, precision and recall of both
    python benchmarks/coordination.py --seeds 5 --tweets 40000 --users 2000    # ours alone, with and without rings

Ours is timed as a command, from the loaded graph to written rings. The toolkit is timed on its four matching networks,
after its own loading, on all cores. It flags the accounts that act together twice within 60 seconds.
"""

import argparse
import os
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, redirect_stdout
from datetime import datetime
from pathlib import Path

import orjson
import pandas as pd
from measure import command, machine, measured

from analytics.coordination import find_rings
from cypher.graph import Graph
from cypher.project import Project
from cypher.server import LocalServer
from ingest import loader, synthetic


def quality(flagged: set[str], data: Path) -> str:
    planted = set(pd.read_csv(data / "rings.csv", dtype=str)["user_id"])
    right = len(flagged & planted)
    scores = f", precision {right / max(len(flagged), 1):.1%}, recall {right / len(planted):.1%}" if planted else ""
    return f"flagged {len(flagged):,} accounts of {len(planted):,} planted{scores}"


def messages(path: Path) -> Iterator[tuple]:
    with path.open("rb") as lines:
        for tweet in map(orjson.loads, lines):
            time = datetime.strptime(tweet["created_at"], "%a %b %d %H:%M:%S %z %Y").timestamp()
            targets = tweet.get("retweeted_status", {}).get("id_str"), tweet.get("in_reply_to_status_id_str")
            urls = [url["expanded_url"] for url in tweet["entities"]["urls"]]
            yield (
                tweet["id_str"],
                tweet["user"]["id_str"],
                tweet["user"]["screen_name"],
                *targets,
                tweet["full_text"],
                time,
                urls,
            )


def toolkit(data: Path) -> tuple[dict[str, float], set[str]]:
    from coordination_network_toolkit import compute_networks, preprocess

    database, seconds, flagged = str(data / "toolkit.db"), {}, set()
    networks = {
        "co_retweet": compute_networks.compute_co_retweet_parallel,
        "co_link": compute_networks.compute_co_link_network,
        "co_reply": compute_networks.compute_co_reply_network,
        "co_similar_tweet": compute_networks.compute_co_similar_tweet,
    }
    with redirect_stdout(sys.stderr):
        preprocess.preprocess_data(database, messages(data / "tweets.jsonl"))
        for name, compute in networks.items():
            with measured() as taken:
                compute(database, 60, n_threads=os.cpu_count(), min_edge_weight=2)
            seconds[name] = taken.seconds
            with closing(sqlite3.connect(database)) as db:
                pairs = db.execute(f"SELECT user_1, user_2 FROM {name}_network WHERE user_1 <> user_2")
                flagged |= {str(account) for pair in pairs for account in pair}
    return seconds, flagged


def compare(folder: Path, server: LocalServer, users: int, tweets: int) -> None:
    synthetic.generate(folder / "data", users, tweets)
    loader.load(server.project, [folder / "data" / "tweets.jsonl"])
    with measured(server.project.path) as ours:
        found = orjson.loads(command("analytics", "coordination", "--json", "--project", server.project.path))
    server.stop()
    members = {member for ring in found["rings"] for member in ring["members"]}
    print(f"Flocklens: {ours.seconds:.1f} s, {ours.peak_gb:.1f} GB; {quality(members, folder / 'data')}", flush=True)
    seconds, flagged = toolkit(folder / "data")
    parts, ratio = (
        ", ".join(f"{name} {taken:.0f}" for name, taken in seconds.items()),
        sum(seconds.values()) / ours.seconds,
    )
    print(f"Toolkit: {sum(seconds.values()):.1f} s ({parts}); {quality(flagged, folder / 'data')}")
    print(f"Flocklens is {ratio:.1f} times faster (at least 3: {'met' if ratio >= 3 else 'MISSED'})")


def over_seeds(folder: Path, server: LocalServer, users: int, tweets: int, seeds: int) -> None:
    os.environ |= {"NEO4J_URI": server.start().uri, "NEO4J_PASSWORD": server.password}
    for seed in range(seeds):
        for rings in (None, 0):
            synthetic.generate(folder / "data", users, tweets, seed, rings)
            with Graph(Project(folder / f"{seed}-{rings}")) as graph:
                graph.write_in_batches("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS")
                loader.load(graph.project, [folder / "data" / "tweets.jsonl"])
                members = {member for ring in find_rings(graph)["rings"] for member in ring["members"]}
            print(f"Seed {seed}: {quality(members, folder / 'data')}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tweets", type=int, default=1_000_000)
    parser.add_argument("--users", type=int, default=50_000)
    parser.add_argument("--seeds", type=int)
    options = parser.parse_args()
    os.environ.pop("NEO4J_URI", None)
    print(f"{options.tweets:,} synthetic tweets by {options.users:,} accounts; {machine()}")
    with tempfile.TemporaryDirectory() as scratch:
        local = LocalServer(Project(Path(scratch) / "project"))
        try:
            if options.seeds:
                over_seeds(Path(scratch), local, options.users, options.tweets, options.seeds)
            else:
                compare(Path(scratch), local, options.users, options.tweets)
        finally:
            local.stop()
