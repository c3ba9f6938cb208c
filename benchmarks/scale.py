"""Runs the whole job on synthetic tweets at two sizes, and prints them side by side.

    python benchmarks/scale.py FOLDER [--sizes 1000000 10000000] [--steps load project ...]

There is an account for every 20 tweets, and 2,000 labels. FOLDER keeps the files, the projects and the figures, so a
stopped run resumes; --steps runs the named ones again. Ten million tweets need about 45 GB there.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
from collections import deque
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from measure import command, machine, measured

LABELS = 2000
STEPS = {
    "load": ("ingest", "load", "data/tweets.jsonl", "data/follows.csv"),
    "labels": ("ingest", "labels", "data/some.csv", "--task", "bot"),
    "project": ("cypher", "project"),
    "export": ("analytics", "export", "export"),
    "train": ("analytics", "train", "--task", "bot"),
    "clusters": ("analytics", "clusters"),
    "coordination": ("analytics", "coordination"),
    "topics": ("analytics", "topics"),
    "stories": ("analytics", "stories"),
    "signs": ("analytics", "signs"),
    "dashboard": (),
    "adding 1%": ("ingest", "load", "data/later.jsonl"),
    "refresh": ("analytics", "refresh"),
    "report": ("analytics", "report", "report"),
}


def make_files(tweets: int) -> None:
    """The collection, and a hundredth as many later tweets."""
    command("ingest", "generate", "data", "--users", tweets // 20, "--tweets", tweets + tweets // 100, "--seed", 0)
    with Path("data/tweets.jsonl").open("r+b") as file:
        later = deque(file, tweets // 100)
        file.truncate(file.tell() - sum(map(len, later)))
    with Path("data/bot.csv").open() as lines:
        Path("data/some.csv").write_text("".join(islice(lines, LABELS + 1)))
    Path("data/later.jsonl").write_bytes(b"".join(later))


def start_dashboard() -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        line = [Path(sys.executable).with_name("dashboard"), "--port", str(free.getsockname()[1])]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as app:
        next(message for message in app.stderr if "The dashboard is at" in message)
        app.terminate()


def run(folder: Path, tweets: int, again: list[str] | None) -> dict:
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    project, kept = folder / "project", folder / "figures.json"
    os.environ["FLOCKLENS_PROJECT"] = str(project)
    figures = json.loads(kept.read_text()) if kept.exists() else {}
    if not Path("data/later.jsonl").exists():
        make_files(tweets)
    try:
        for name in again or [name for name in STEPS if name not in figures]:
            with measured(project) as found:
                command(*STEPS[name]) if STEPS[name] else start_dashboard()
            disk = sum(path.stat().st_size for path in project.rglob("*") if path.is_file()) / 2**30
            figures[name] = asdict(found) | {"disk_gb": disk}
            kept.write_text(json.dumps(figures))
    finally:
        command("cypher", "stop")
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000_000, 10_000_000])
    parser.add_argument("--steps", nargs="+", choices=list(STEPS))
    options = parser.parse_args()
    os.environ.pop("NEO4J_URI", None)
    results = [run(options.folder / str(size), size, options.steps) for size in options.sizes]
    print(
        f"{machine()}. For {' and '.join(f'{size:,}' for size in options.sizes)} tweets: seconds, peak GB, project GB"
    )
    for name in (name for name in STEPS if all(name in figures for figures in results)):
        rows = [figures[name] for figures in results]
        cells = "  ".join(f"{row['seconds']:8.0f}{row['peak_gb']:6.1f}{row['disk_gb']:6.1f}" for row in rows)
        print(f"{name:<14}{cells}{rows[-1]['seconds'] / rows[0]['seconds']:7.1f} times")
