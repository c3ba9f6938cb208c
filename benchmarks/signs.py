"""How many accounts show signs of automation in real files: bots and people apart, where that is known.

python benchmarks/signs.py [NAME ...] [--data ../shared/data]
"""

import argparse
import gzip
import os
import tempfile
from collections import Counter
from pathlib import Path

import orjson
import pandas as pd

from analytics.signs.method import make_signs
from analytics.signs.record import MarkedAccount
from cypher.graph import Graph
from cypher.project import Project
from cypher.server import LocalServer
from ingest import loader

FILES = (
    "bot-or-not/set-30.json.gz",  # the rules were chosen on this one
    "bot-or-not/set-31.json.gz",
    "x-2024",
    "congress/tweets",
    "ordinary/uk-election-2015.jsonl.xz",
    "ordinary/reddit-times-2016.csv.gz",
    "operations/ira-2016-10.csv.gz",
)


def row(name: str, marked: list[MarkedAccount], total: int) -> str:
    signs = Counter(sign.sign for account in marked for sign in account.signs)
    which = ", ".join(f"{sign} {count}" for sign, count in signs.most_common())
    return f"| {name} | {len(marked):,} of {total:,} ({len(marked) / total:.1%}) | {which} |"


def measure(path: Path, scratch: Path) -> None:
    groups = {}
    source, project = path, Project(scratch / "project")
    if path.parent.name == "bot-or-not":
        challenge = orjson.loads(gzip.decompress(path.read_bytes()))
        bots = set(path.with_name(f"bots-{challenge['id']}.txt").read_text().split())
        groups = {"bots": bots, "people": {user["id"] for user in challenge["users"]} - bots}
        source = scratch / "posts.csv"
        pd.DataFrame(challenge["posts"]).to_csv(source, index=False)
    try:
        loader.load(project, [source])
        with Graph(project) as graph:
            found = make_signs(graph)
    finally:
        LocalServer(project).stop()
    name = f"{path.parent.name}/{path.name}"
    for group, ids in groups.items():
        print(row(f"{name}, {group}", [each for each in found.accounts if each.id in ids], len(ids)), flush=True)
    if not groups:
        print(row(name, found.accounts, found.collected), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="Only the files with these in their names.")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    options = parser.parse_args()
    os.environ.pop("NEO4J_URI", None)
    print("| Data | Accounts with signs | Which |\n|---|---|---|")
    for file in FILES:
        if not options.names or any(name in file for name in options.names):
            with tempfile.TemporaryDirectory() as folder:
                measure(options.data / file, Path(folder))
