"""Times everyday steps in this checkout, and with --against also in another, and prints the seconds.

    python benchmarks/everyday.py [--parts PART ...] [--against COMMIT|FOLDER] [--congress FOLDER]

`congress-report` and `million-report` go from files to a report. `small`, `congress` and `million` time single steps.
`growth` gives the CPU seconds for many files and for many classes, in this checkout only. Congress is the real
collection: tweets/, follows.csv and party.csv. All else is synthetic. Each checkout starts Neo4j once beforehand, so
that no step's time includes fetching or preparing Neo4j.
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
PARTS = ["congress-report", "million-report", "small", "congress", "million", "growth"]


@dataclass
class Checkout:
    """A copy of the source, a scratch folder for its projects, and the seconds that each step took."""

    source: Path
    work: Path
    project: Path = Path()
    seconds: dict[str, float] = field(default_factory=dict)

    def run(self, script: str, *arguments: object) -> None:
        environment = os.environ | {"PYTHONPATH": str(self.source), "FLOCKLENS_PROJECT": str(self.project)}
        line = [sys.executable, "-c", f"from {script}.cli import main; main()", *map(str, arguments)]
        subprocess.run(line, cwd=self.source, env=environment, check=True, stdout=subprocess.DEVNULL)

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
    """Each time is the median of three runs."""
    loads, starts = [], []
    for _ in range(3):
        with checkout.new_project():
            loads.append(checkout.time("three posts: first load", ("ingest", "load", three_posts)))
            checkout.run("cypher", "stop")
            starts.append(checkout.time("starting the server", ("cypher", "start")))
    checkout.seconds["three posts: first load"] = statistics.median(loads)
    checkout.seconds["starting the server"] = statistics.median(starts)


def load_and_report(checkout: Checkout, name: str, *files: Path) -> None:
    loading = checkout.time(f"{name} to a report: load", ("ingest", "load", *files))
    reporting = checkout.time(f"{name} to a report: report", ("analytics", "report", checkout.project.parent / "out"))
    checkout.seconds[f"{name} to a report: both"] = loading + reporting


def congress_report(checkout: Checkout, folder: Path) -> None:
    """The refresh makes every finding of the report again."""
    *days, last = sorted((folder / "tweets").iterdir())
    with checkout.new_project():
        load_and_report(checkout, "congress", *days, folder / "follows.csv")
        checkout.time("then add a day and refresh", ("ingest", "load", last), ("analytics", "refresh"))


def million_report(checkout: Checkout, data: Path) -> None:
    with checkout.new_project():
        load_and_report(checkout, "million", data / "tweets.jsonl", data / "follows.csv")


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
        checkout.seconds["congress: those four together"] = total
        checkout.time("congress: add a day and refresh", ("ingest", "load", last), ("analytics", "refresh"))
        checkout.time("congress: refresh with nothing to do", ("analytics", "refresh"))
        checkout.time("congress: explain", ("analytics", "explain", account, "--task", "party"))


def million(checkout: Checkout, data: Path) -> None:
    """The refresh makes the relations, the clusters and the predictions again."""
    with checkout.new_project():
        checkout.time("million: load", ("ingest", "load", data / "tweets.jsonl", data / "follows.csv"))
        checkout.time("million: projection", ("cypher", "project"))
        checkout.time("million: clusters", ("analytics", "clusters"))
        checkout.run("ingest", "labels", data / "some.csv", "--task", "bot")
        checkout.time("million: train", ("analytics", "train", "--task", "bot"))
        checkout.time("million: add 1% and refresh", ("ingest", "load", data / "later.jsonl"), ("analytics", "refresh"))


def growth(checkout: Checkout, data: Path) -> list[str]:
    def cpu_seconds(*line: object) -> float:
        """The CPU time of the command and its workers, without Neo4j's."""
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


def table(ours: dict[str, float], other: dict[str, float] | None) -> Iterator[str]:
    yield f"{'Step':<42}{'Seconds':>8}" + (f"{'Other':>8}{'Times faster':>14}" if other else "")
    for name, seconds in ours.items():
        yield f"{name:<42}{seconds:>8.1f}" + (f"{other[name]:>8.1f}{other[name] / seconds:>14.2f}" if other else "")


def source_of(folder_or_commit: str, scratch: Path) -> Path:
    if Path(folder_or_commit).is_dir():
        return Path(folder_or_commit).resolve()
    archive = subprocess.check_output(["git", "archive", folder_or_commit], cwd=HERE)
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(scratch / "source", filter="data")
    return scratch / "source"


def run(scratch: Path, parts: list[str], against: str | None, congress_folder: Path) -> None:
    ours = Checkout(HERE, scratch / "ours")
    other = Checkout(source_of(against, scratch), scratch / "other") if against else None
    checkouts = [ours, other] if other else [ours]
    for checkout in checkouts:
        checkout.work.mkdir()
        with checkout.new_project():
            for package in ("cypher", "ingest", "analytics"):
                compileall.compile_dir(checkout.source / package, quiet=1)
            checkout.run("cypher", "start")
    sample, three_posts = synthetic(scratch / "sample", 40_000), scratch / "three.jsonl"
    three_posts.write_bytes(b"".join((sample / "later.jsonl").read_bytes().splitlines(keepends=True)[:3]))
    large = synthetic(scratch / "million", 1_000_000) if {"million", "million-report"} & {*parts} else sample
    inputs = {congress_report: congress_folder, million_report: large}
    for part, data in (inputs | {small: three_posts, congress: congress_folder, million: large}).items():
        if part.__name__.replace("_", "-") in parts:
            for checkout in checkouts:
                part(checkout, data)
    growth_lines = growth(ours, sample) if "growth" in parts else []
    print(f"{machine()}; the other checkout is {against}" if other else machine())
    print(*table(ours.seconds, other and other.seconds), *growth_lines, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--against", metavar="COMMIT|FOLDER", help="Another checkout to time in turns with this one.")
    parser.add_argument("--congress", type=Path, default=HERE.parent / "shared" / "data" / "congress")
    options = parser.parse_args()
    for variable in ("NEO4J_URI", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(variable, None)
    with tempfile.TemporaryDirectory() as folder:
        run(Path(folder).resolve(), options.parts, options.against, options.congress.resolve())
