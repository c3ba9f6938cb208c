"""Times everyday steps in this checkout and in an earlier commit, in turns, and prints how much faster they are.

    python benchmarks/everyday.py [--parts small congress million growth] [--against d413423] [--congress FOLDER]

`congress` needs the real collection: tweets/, follows.csv and party.csv. The other parts are synthetic. `growth` gives
the CPU seconds of many files and of many classes, in this checkout only. Each checkout starts Neo4j once beforehand,
so that no step is charged for fetching or preparing it.
"""

import argparse
import compileall
import csv
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

from measure import machine, measured
from scale import make_files

HERE = Path(__file__).resolve().parents[1]
# How many times faster each should be.
TARGETS = {
    "three posts: first load": 2,
    "starting the server": 1.5,
    "congress: all of these": 1.5,
    "congress: add a day and refresh": 2,
    "congress: explain": 3,
    "million: add 1% and refresh": 2.5,
}
AGAINST_FLOOR = {"million: load": 2.2, "million: projection": 1.8}
# Neo4j's own import, start and constraints, as the earlier commit's benchmark runs them.
FLOOR = """
import sys; sys.path.insert(0, "benchmarks")
from pipeline import LocalServer, Project, floor, store
source, target = Project(sys.argv[1]), Project(sys.argv[2])
try: print(floor(source, store.in_graph(source), target).seconds)
finally: LocalServer(target).stop()
"""


@dataclass
class Checkout:
    source: Path
    work: Path
    project: Path = Path()
    seconds: dict[str, float] = field(default_factory=dict)

    def python(self, code: str, *arguments: object) -> str:
        environment = os.environ | {"PYTHONPATH": str(self.source), "FLOCKLENS_PROJECT": str(self.project)}
        line = [sys.executable, "-c", code, *map(str, arguments)]
        return subprocess.run(
            line, cwd=self.source, env=environment, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    def run(self, script: str, *arguments: object) -> None:
        self.python(f"from {script}.cli import main; main()", *arguments)

    def time(self, name: str, *lines: tuple) -> float:
        print(f"# {self.work.name}: {name}", file=sys.stderr)
        with measured() as found:
            for line in lines:
                self.run(*line)
        self.seconds[name] = found.seconds
        return found.seconds

    @contextmanager
    def new_project(self) -> Iterator[None]:
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            self.project = Path(folder) / "project"
            try:
                yield
            finally:
                self.run("cypher", "stop")


def synthetic(folder: Path, tweets: int) -> Path:
    folder.mkdir()
    with chdir(folder):
        make_files(tweets)
    return folder / "data"


def small(checkout: Checkout, three_posts: Path) -> None:
    """Each is the median of three."""
    loads, starts = [], []
    for _ in range(3):
        with checkout.new_project():
            loads.append(checkout.time("three posts: first load", ("ingest", "load", three_posts)))
            checkout.run("cypher", "stop")
            starts.append(checkout.time("starting the server", ("cypher", "start")))
    checkout.seconds["three posts: first load"] = statistics.median(loads)
    checkout.seconds["starting the server"] = statistics.median(starts)


def congress(checkout: Checkout, folder: Path) -> None:
    *days, last = sorted((folder / "tweets").iterdir())
    with (folder / "party.csv").open(encoding="utf-8") as labels:
        account = next(csv.DictReader(labels))["user_id"]
    steps = {
        "load": ("ingest", "load", *days, folder / "follows.csv"),
        "clusters, with the projection": ("analytics", "clusters"),
        "labels": ("ingest", "labels", folder / "party.csv", "--task", "party"),
        "train": ("analytics", "train", "--task", "party"),
    }
    with checkout.new_project():
        total = sum(checkout.time(f"congress: {name}", line) for name, line in steps.items())
        checkout.seconds["congress: all of these"] = total
        checkout.time("congress: add a day and refresh", ("ingest", "load", last), ("analytics", "refresh"))
        checkout.time("congress: refresh with nothing to do", ("analytics", "refresh"))
        checkout.time("congress: explain", ("analytics", "explain", account, "--task", "party"))


def million(checkout: Checkout, data: Path) -> None:
    """The refresh makes the relations, the clusters and the predictions again."""
    with checkout.new_project():
        checkout.time("million: load", ("ingest", "load", data / "tweets.jsonl", data / "follows.csv"))
        if checkout.source != HERE:
            floor = checkout.python(FLOOR, checkout.project, checkout.project.with_name("floor"))
            checkout.seconds["floor"] = float(floor)
        checkout.time("million: projection", ("cypher", "project"))
        checkout.time("million: clusters", ("analytics", "clusters"))
        checkout.run("ingest", "labels", data / "some.csv", "--task", "bot")
        checkout.time("million: train", ("analytics", "train", "--task", "bot"))
        checkout.time("million: add 1% and refresh", ("ingest", "load", data / "later.jsonl"), ("analytics", "refresh"))


def growth(checkout: Checkout, data: Path) -> list[str]:
    def cpu_seconds(*line: object) -> float:
        """Of the command and its workers, without Neo4j."""
        before = os.times()
        checkout.run(*line)
        after = os.times()
        return after.children_user + after.children_system - before.children_user - before.children_system

    lines, posts = [], (data / "tweets.jsonl").read_bytes().splitlines(keepends=True)
    for count in (500, 2000):
        (folder := data / f"{count} files").mkdir()
        for number, post in enumerate(posts[:count]):
            (folder / f"{number}.json").write_bytes(post)
        with checkout.new_project():
            lines.append(f"{count:,} files of one post: {cpu_seconds('ingest', 'load', folder):.1f} CPU seconds")
    with (data / "some.csv").open(encoding="utf-8") as labelled:
        accounts = [row[0] for row in csv.reader(labelled)][1:]
    with checkout.new_project():
        checkout.run("ingest", "load", data / "tweets.jsonl", data / "follows.csv")
        checkout.run("analytics", "export", data / "export")
        for count in (10, 50, 200):
            rows = "".join(f"{account},class{number % count}\n" for number, account in enumerate(accounts))
            (data / "classes.csv").write_text(f"user_id,label\n{rows}", encoding="utf-8")
            checkout.run("ingest", "labels", data / "classes.csv", "--task", f"task{count}")
            seconds = cpu_seconds("analytics", "train", "--task", f"task{count}")
            lines.append(f"{len(accounts):,} labels in {count} classes: {seconds:.1f} CPU seconds")
    return lines


def comparison(before: dict[str, float], now: dict[str, float]) -> Iterator[str]:
    yield f"{'Step':<42}{'Before':>8}{'Now':>8}{'Times faster':>14}"
    for name in now:
        line = f"{name:<42}{before[name]:>8.1f}{now[name]:>8.1f}{before[name] / now[name]:>14.2f}"
        if name in TARGETS:
            line += f"  (at least {TARGETS[name]}: {'met' if before[name] / now[name] >= TARGETS[name] else 'MISSED'})"
        if most := AGAINST_FLOOR.get(name):
            then, ratio = before[name] / before["floor"], now[name] / before["floor"]
            verdict = "met" if ratio <= most else "MISSED"
            line += f"  {then:.2f} and {ratio:.2f} x the floor of {before['floor']:.1f} s (at most {most}: {verdict})"
        yield line


def run(scratch: Path, parts: list[str], against: str, real: Path) -> None:
    archive = subprocess.run(["git", "archive", against], cwd=HERE, check=True, stdout=subprocess.PIPE).stdout
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(scratch / "source", filter="data")
    checkouts = Checkout(scratch / "source", scratch / against), Checkout(HERE, scratch / "now")
    for checkout in checkouts:
        checkout.work.mkdir()
        with checkout.new_project():
            for package in ("cypher", "ingest", "analytics"):
                compileall.compile_dir(checkout.source / package, quiet=1)
            checkout.run("cypher", "start")
    some = synthetic(scratch / "some", 40_000)
    (three := scratch / "three.jsonl").write_bytes(b"".join((some / "later.jsonl").read_bytes().splitlines(True)[:3]))
    large = synthetic(scratch / "million", 1_000_000) if "million" in parts else some
    for part, data in ((small, three), (congress, real), (million, large)):
        for checkout in checkouts if part.__name__ in parts else ():
            part(checkout, data)
    lines = growth(checkouts[1], some) if "growth" in parts else []
    print(f"Seconds at {against} and now; {machine()}")
    print(*comparison(*(checkout.seconds for checkout in checkouts)), *lines, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    every = ["small", "congress", "million", "growth"]
    parser.add_argument("--parts", nargs="+", choices=every, default=every)
    parser.add_argument("--against", default="d413423", metavar="COMMIT")
    parser.add_argument("--congress", type=Path, default=HERE.parent / "shared" / "data" / "congress")
    options = parser.parse_args()
    for variable in ("NEO4J_URI", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(variable, None)
    with tempfile.TemporaryDirectory() as folder:
        run(Path(folder).resolve(), options.parts, options.against, options.congress.resolve())
