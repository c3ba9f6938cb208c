"""Measures rings on synthetic tweets, beside QUT's coordination-network-toolkit (the `benchmark` extra).

    python benchmarks/coordination.py [--tweets 1000000] [--users 50000]    # speed, precision and recall
    python benchmarks/coordination.py --tweets 20000 --users 2000 --seeds 20    # without the toolkit, over many seeds

Flocklens is timed as a command, from the loaded graph to written rings. The toolkit gets the posts as Flocklens read
them. It is timed on its four matching networks, on all cores, without its own loading. real.py scores real data.
"""

import argparse
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson
import pandas as pd
from measure import command, machine, measured
from toolkit import collected_posts, run_toolkit

from analytics.coordination.method import make_rings
from cypher.graph import Graph
from cypher.project import Project
from cypher.server import LocalServer
from ingest import loader, synthetic


@contextmanager
def new_project() -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch) / "project")
        try:
            yield project
        finally:
            LocalServer(project).stop()


def in_rings(graph: Graph) -> set[str]:
    return {member for ring in make_rings(graph).rings for member in ring.members}


def precision_and_recall(flagged: set[str], data: Path) -> str:
    planted = set(pd.read_csv(data / "rings.csv", dtype=str)["user_id"])
    right = len(flagged & planted)
    scores = f", precision {right / max(len(flagged), 1):.1%}, recall {right / len(planted):.1%}" if planted else ""
    return f"flagged {len(flagged):,} accounts of {len(planted):,} planted{scores}"


def compare(project: Project, users: int, tweets: int) -> None:
    data = project.path.with_name("data")
    synthetic.generate(data, users, tweets)
    loader.load(project, [data / "tweets.jsonl"])
    with measured(project.path) as ours:
        found = orjson.loads(command("analytics", "coordination", "--json", "--project", project.path))
    members = {member for ring in found["rings"] for member in ring["members"]}
    print(f"Flocklens: {ours.seconds:.1f} s, {ours.peak_gb:.1f} GB; {precision_and_recall(members, data)}", flush=True)
    with Graph(project) as graph:
        posts = collected_posts(graph)
    LocalServer(project).stop()
    seconds, flagged = run_toolkit(posts, data)
    parts = ", ".join(f"{name} {each:.0f}" for name, each in seconds.items())
    print(f"Toolkit: {sum(seconds.values()):.1f} s ({parts}); {precision_and_recall(flagged, data)}")


def over_seeds(project: Project, users: int, tweets: int, seeds: int) -> None:
    server, data = LocalServer(project), project.path.with_name("data")
    os.environ |= {"NEO4J_URI": server.start().uri, "NEO4J_PASSWORD": server.password}
    for seed in range(seeds):
        for rings in (None, 0):
            synthetic.generate(data, users, tweets, seed, rings)
            with Graph(Project(project.path.with_name(f"{seed}-{rings}"))) as graph:
                loader.load(graph.project, [data / "tweets.jsonl"])
                print(f"Seed {seed}: {precision_and_recall(in_rings(graph), data)}", flush=True)
                graph.write_in_batches("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tweets", type=int, default=1_000_000)
    parser.add_argument("--users", type=int, default=50_000)
    parser.add_argument("--seeds", type=int)
    options = parser.parse_args()
    os.environ.pop("NEO4J_URI", None)
    print(f"{options.tweets:,} synthetic tweets by {options.users:,} accounts; {machine()}")
    with new_project() as fresh:
        if options.seeds:
            over_seeds(fresh, options.users, options.tweets, options.seeds)
        else:
            compare(fresh, options.users, options.tweets)
