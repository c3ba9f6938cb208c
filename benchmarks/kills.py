"""Kills each writing command, or its server, at random moments, and checks that nothing is lost.

    python benchmarks/kills.py [--kills 100] [--seed 0]

Each trial starts from the same small synthetic project. The kill comes a few milliseconds after a randomly chosen
access to a file, to SQLite or to Neo4j, so that no trial is wasted on imports. Afterwards the labels, and the graph
after `analytics refresh`, must match either a completed run or the state before the command. A report makes several
findings at once and keeps those that it finished, so the missing ones are made before the comparison.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from analytics import refresh
from cypher import labels
from cypher.graph import Graph
from cypher.labels import audits
from cypher.project import Project
from cypher.project.files import visible
from cypher.query.analyst import plain
from cypher.results import ledger
from cypher.server import LocalServer
from ingest import synthetic

# Runs a command, and kills it or its server `delay` seconds after access number `moment`.
KILLED_COMMAND = """
import atexit, importlib, os, signal, sys, threading, time
from analytics import schedule
from cypher.graph import Graph
from cypher.project import Project
from cypher.server import LocalServer
schedule.MIN_NODES = 0  # so that this small project gets the threads of a large one
moment, delay, victim, script = int(sys.argv[1]), float(sys.argv[2]), *sys.argv[3:5]
seen = [0]
def kill():
    time.sleep(delay)
    if victim == "server":
        LocalServer(Project(checked=False)).kill()
    else:
        os.killpg(0, signal.SIGKILL)
def count(event, _):
    if event in ("sqlite3.connect", "os.rename", "shutil.rmtree", "session"):
        seen[0] += 1
        if seen[0] == moment:
            threading.Thread(target=kill).start()
session = Graph.session
Graph.session = lambda *given, **named: count("session", None) or session(*given, **named)
sys.addaudithook(count)
atexit.register(lambda: print("accesses", seen[0], file=sys.stderr))
sys.argv[:5] = [script]
importlib.import_module(f"{script}.cli").main()
"""


def run(line: tuple, moment: int = 0, delay: float = 0, victim: str = "command") -> subprocess.CompletedProcess:
    arguments = [sys.executable, "-c", KILLED_COMMAND, moment, delay, victim, *line]
    return subprocess.run(list(map(str, arguments)), capture_output=True, text=True, start_new_session=True)


def commands(files: Path, out: Path) -> dict[str, tuple]:
    """The writing commands, for a project that has loaded tweets.jsonl and bot.csv from the generator's `files`."""
    account = (files / "bot.csv").read_text().splitlines()[1].partition(",")[0]
    return {
        "load": ("ingest", "load", files / "follows.csv"),
        "labels": ("ingest", "labels", files / "stance.csv", "--task", "stance"),
        "unload": ("ingest", "unload", files / "bot.csv", "--yes"),
        "forget": ("ingest", "forget", account, "--yes"),
        "project": ("cypher", "project", "--until", "2024-03-05"),
        "backup": ("cypher", "backup", out / "backup"),
        "define": ("cypher", "define", "co_retweet"),
        "topics": ("analytics", "topics"),
        "clusters": ("analytics", "clusters", "--resolution", 2),
        "coordination": ("analytics", "coordination", "--window", 90),
        "train": ("analytics", "train", "--task", "bot", "--seed", 1),
        "agreement": ("analytics", "agreement", "--task", "bot", "--agree", 2),
        "audit": ("analytics", "audit", "--size", 10, "--seed", 0),
        "export": ("analytics", "export", out / "export"),
        "report": ("analytics", "report", out / "report"),
    }


def labels_of(project: Project) -> object:
    votes = {task: labels.read(project, task) for task in labels.labelled_tasks(project)}
    return votes, [audits.sample(project, each) for each in audits.listed(project)]


def refreshed(project: Project, with_missing: bool = False) -> object:
    """The whole graph after a refresh, without what varies between runs: the model's id, and the last decimals."""
    refresh.finish_loads(project)
    with Graph(project) as graph:
        assert not [change.failed for change in refresh.refresh(graph) if change.failed]
        if with_missing:
            refresh.make_missing(graph)
        assert not ledger.warnings(graph)
        rows = graph.read("MATCH (n) OPTIONAL MATCH (n)-[r]->(to) RETURN n {.*, model_bot: null}, r, to.id, to.tag")
    rounded = json.loads(json.dumps(plain(rows)), parse_float=lambda number: round(float(number), 3))
    return sorted(json.dumps(row, sort_keys=True) for row in rounded)


def kill_at_random(
    project: Project,
    lines: dict[str, tuple],
    out: Path,
    reset: Callable[[], None],
    kills: int,
    seed: int,
    servers: bool,
) -> Iterator[tuple[str, str, str]]:
    """Yields each kill's command, victim and outcome: as before, as after, or what is wrong."""

    def start_over() -> None:
        shutil.rmtree(out, ignore_errors=True)
        reset()

    def written() -> list[str]:
        return sorted(path.name for place in visible(out) for path in visible(place))

    start_over()
    before, completed, draw = (labels_of(project), refreshed(project)), {}, random.Random(seed)
    for number in range(kills):
        name = list(lines)[number % len(lines)]
        if name not in completed:
            start_over()
            done = run(lines[name])
            assert not done.returncode, done.stderr
            completed[name] = int(done.stderr.split()[-1]), written(), (labels_of(project), refreshed(project))
        accesses, files, after = completed[name]
        victim = "server" if servers and draw.random() < 0.25 else "command"
        start_over()
        done = run(lines[name], draw.randint(1, accesses), draw.random() / 200, victim)
        found = labels_of(project), refreshed(project, with_missing=name == "report")
        outcome = "as after" if found == after else "as before" if found == before else "WRONG: in neither state"
        if "Traceback" in done.stderr:
            outcome = f"WRONG: {done.stderr}"
        elif not set(written()) <= set(files):
            outcome = f"WRONG: the command left {written()}"
        yield name, victim, outcome


def main(folder: Path, kills: int, seed: int) -> None:
    synthetic.generate(folder / "files", users=60, tweets=900, seed=3, rings=1)
    project, files = Project(folder / "project"), folder / "files"
    os.environ["FLOCKLENS_PROJECT"] = str(project.path)
    server, outcomes = LocalServer(project), Counter[str]()

    def reset() -> None:
        server.kill()
        server.stop()
        shutil.rmtree(project.path)
        shutil.copytree(folder / "kept", project.path)
        server.start()

    try:
        for line in (
            ("ingest", "load", files / "tweets.jsonl"),
            ("ingest", "labels", files / "bot.csv", "--task", "bot"),
            ("analytics", "train", "--task", "bot"),
            ("analytics", "clusters"),
            ("analytics", "coordination"),
            ("cypher", "stop"),
        ):
            run(line).check_returncode()
        shutil.copytree(project.path, folder / "kept")
        lines = commands(files, folder / "out")
        for name, victim, outcome in kill_at_random(project, lines, folder / "out", reset, kills, seed, servers=True):
            print(f"{name:<14}{victim:<9}{outcome}", flush=True)
            outcomes.update([outcome.partition(":")[0], f"of the {victim}"])
    finally:
        server.stop()
    print(f"{kills} kills: {dict(outcomes)}")
    sys.exit(bool(outcomes["WRONG"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    os.environ.pop("NEO4J_URI", None)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch).resolve(), options.kills, options.seed)
