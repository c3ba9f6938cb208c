"""Compares coordination detection with QUT's coordination-network-toolkit (the `benchmark` extra).

    python benchmarks/coordination.py [--data ../shared/data]    # the share of accounts that each flags in real files
    python benchmarks/coordination.py --tweets 1000000 --users 50000    # speed, precision and recall, synthetic
    python benchmarks/coordination.py --tweets 20000 --users 2000 --seeds 20    # ours alone, with and without rings

Ours is timed as a command, from the loaded graph to written rings. The toolkit gets the posts as Flocklens read them,
and is timed on its four matching networks, after its own loading, on all cores. It flags the accounts that act together
twice within 60 seconds.
"""

import argparse
import os
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from functools import partial
from pathlib import Path

import orjson
import pandas as pd
import pyarrow.compute as pc
from measure import command, machine, measured

from analytics.coordination.method import make_rings
from analytics.snapshot import taken
from cypher.graph import Graph
from cypher.period import Period
from cypher.project import Project
from cypher.server import LocalServer
from ingest import loader, synthetic

REAL = {  # each with the posts that an account needs to be counted
    "operations/ira-2016-10.csv.gz": 20,
    "operations/rna-2019.csv.gz": 20,
    "congress/tweets": 20,
    "ordinary/reddit-times-2016.csv.gz": 20,
    "ordinary/news-retweets.csv.gz": 3,
    "ordinary/uk-election-2015.jsonl.xz": 1,
}


@contextmanager
def new_project() -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch) / "project")
        try:
            yield project
        finally:
            LocalServer(project).stop()


def collected_posts(graph: Graph) -> pd.DataFrame:
    with taken(graph, "posts", "uses") as snapshot:
        columns = ["id", "account", "kind", "target", "text", "time"]
        posts = snapshot.read("posts", columns, pc.field("collected") & pc.field("time").is_valid()).to_pandas()
        links = snapshot.read("uses", ["id", "item"], pc.field("kind") == "link").to_pandas()
        urls = links.astype(object).groupby("id")["item"].agg(list)
        return posts.assign(account=snapshot.ids[posts["account"]], urls=posts["id"].map(urls))


def messages(posts: pd.DataFrame) -> Iterator[tuple]:
    for id, account, kind, target, text, time, urls in posts.itertuples(index=False):
        targets = (target if kind == each else None for each in ("retweet", "reply"))
        yield id, account, account, *targets, text, time / 1000, urls if isinstance(urls, list) else []


def toolkit(posts: pd.DataFrame, folder: Path) -> tuple[dict[str, float], set[str]]:
    from coordination_network_toolkit import compute_networks, preprocess, similarity

    database, seconds, flagged = str(folder / "toolkit.db"), {}, set()
    networks = {
        "co_retweet": compute_networks.compute_co_retweet_parallel,
        "co_link": compute_networks.compute_co_link_network,
        "co_reply": compute_networks.compute_co_reply_network,
        # Its default divides by zero on two posts without words.
        "co_similar_tweet": partial(
            compute_networks.compute_co_similar_tweet, similarity_function=similarity.MinDocSizeSimilarity(1)
        ),
    }
    if (posts["text"] == "").all():
        del networks["co_similar_tweet"]
    with redirect_stdout(sys.stderr):
        preprocess.preprocess_data(database, messages(posts))
        for name, compute in networks.items():
            with measured() as run:
                compute(database, 60, n_threads=os.cpu_count(), min_edge_weight=2)
            seconds[name] = run.seconds
            with closing(sqlite3.connect(database)) as db:
                pairs = db.execute(f"SELECT user_1, user_2 FROM {name}_network WHERE user_1 <> user_2")
                flagged |= {str(account) for pair in pairs for account in pair}
    return seconds, flagged


def in_rings(graph: Graph, period: Period | None = None) -> set[str]:
    return {member for ring in make_rings(graph, period=period).rings for member in ring.members}


def share(flagged: set[str], posts: pd.DataFrame, fewest: int) -> str:
    counts = posts["account"].value_counts()
    counted = set(counts.index[counts >= fewest])
    return f"{len(flagged & counted):,} of {len(counted):,} ({len(flagged & counted) / max(len(counted), 1):.1%})"


def on_real_data(data: Path, names: list[str]) -> None:
    print("| Data | Flocklens | First half | Second half | QUT's toolkit |\n|---|---|---|---|---|")
    for path, fewest in REAL.items():
        if names and not any(name in path for name in names):
            continue
        with new_project() as project:
            loader.load(project, [data / path])
            with Graph(project) as graph:
                posts = collected_posts(graph)
                middle = (posts["time"].min() + posts["time"].max()) // 2000 * 1000
                cut, early = pd.Timestamp(middle, unit="ms", tz="UTC").isoformat(), posts["time"] < middle
                parts = {None: posts, Period.of(None, cut): posts[early], Period.of(cut, None): posts[~early]}
                cells = [share(in_rings(graph, period), some, fewest) for period, some in parts.items()]
            cells.append(share(toolkit(posts, project.path.parent)[1], posts, fewest))
        print(f"| {path} | {' | '.join(cells)} |", flush=True)


def quality(flagged: set[str], data: Path) -> str:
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
    print(f"Flocklens: {ours.seconds:.1f} s, {ours.peak_gb:.1f} GB; {quality(members, data)}", flush=True)
    with Graph(project) as graph:
        posts = collected_posts(graph)
    LocalServer(project).stop()
    seconds, flagged = toolkit(posts, data)
    parts = ", ".join(f"{name} {each:.0f}" for name, each in seconds.items())
    print(f"Toolkit: {sum(seconds.values()):.1f} s ({parts}); {quality(flagged, data)}")


def over_seeds(project: Project, users: int, tweets: int, seeds: int) -> None:
    server, data = LocalServer(project), project.path.with_name("data")
    os.environ |= {"NEO4J_URI": server.start().uri, "NEO4J_PASSWORD": server.password}
    for seed in range(seeds):
        for rings in (None, 0):
            synthetic.generate(data, users, tweets, seed, rings)
            with Graph(Project(project.path.with_name(f"{seed}-{rings}"))) as graph:
                loader.load(graph.project, [data / "tweets.jsonl"])
                print(f"Seed {seed}: {quality(in_rings(graph), data)}", flush=True)
                graph.write_in_batches("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="Only the real files with these in their names.")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--tweets", type=int, help="So many synthetic tweets, in place of the real files.")
    parser.add_argument("--users", type=int, default=50_000)
    parser.add_argument("--seeds", type=int)
    options = parser.parse_args()
    os.environ.pop("NEO4J_URI", None)
    print(machine())
    if not options.tweets:
        on_real_data(options.data, options.names)
    else:
        print(f"{options.tweets:,} synthetic tweets by {options.users:,} accounts")
        with new_project() as fresh:
            if options.seeds:
                over_seeds(fresh, options.users, options.tweets, options.seeds)
            else:
                compare(fresh, options.users, options.tweets)
