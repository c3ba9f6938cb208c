"""Times every step on synthetic tweets, against what Neo4j itself needs for the same graph.

    python benchmarks/pipeline.py [--tweets 1000000] [--users 50000]

There are two baselines. The floor is the time that Neo4j needs to import the finished tables, start, and build its
constraints. The plain Bolt loader is one writer that sends the finished tables of the added tweets with UNWIND and
MERGE, 20,000 rows at a time. Neither parses an input file.
"""

import argparse
import os
import statistics
import tempfile
from itertools import islice
from pathlib import Path

from measure import Cost, against_limit, command, machine, measured

from cypher.graph import Graph
from cypher.graph.indexes import ensure_schema
from cypher.graph.statements import statement
from cypher.project import Project
from cypher.schema import NODE_KEYS, RELATIONSHIPS
from cypher.server import LocalServer
from ingest import store
from ingest.store import bulk, merge


def make_files(folder: Path, users: int, tweets: int) -> tuple[list[Path], Path]:
    """The collection, and a fifth as many later tweets to add to it."""
    command("ingest", "generate", folder, "--users", users, "--tweets", tweets + tweets // 5, "--seed", 0)
    with (folder / "tweets.jsonl").open("rb") as lines:
        for name, count in (("first.jsonl", tweets), ("later.jsonl", None)):
            with (folder / name).open("wb") as part:
                part.writelines(islice(lines, count))
    (folder / "tweets.jsonl").unlink()
    return [folder / "first.jsonl", folder / "follows.csv"], folder / "later.jsonl"


def floor(source: Project, digests: list[str], target: Project) -> Cost:
    with target.scratch() as tables:
        with store.engine(source) as (db, _):
            merge.merge_all(db, source, digests)
            arguments = bulk.write_tables(db, tables)
        with measured(target.path) as result:
            LocalServer(target).bulk_import(tables, arguments)
            with Graph(target) as graph:
                ensure_schema(graph)
    return result


def plain_bolt(source: Project, first: list[str], later: list[str], target: Project) -> Cost:
    writes = []
    with store.engine(source) as (db, _):
        merge.merge_changes(db, source, first, first + later, later)
        for label, key in NODE_KEYS.items():
            name = f"load/{label.lower()}s" if label in ("User", "Tweet") else "load/entities"
            writes.append((statement(name, Hashtag=label, tag=key), label))
        for name, (a, b) in RELATIONSHIPS.items():
            match = f"MATCH (a:{a} {{id: row.source}}), (b:{b} {{{NODE_KEYS[b]}: row.target}})"
            writes.append((f"UNWIND $rows AS row {match} MERGE (a)-[:{name}]->(b)", f"rel_{name}"))
        tables = [db.sql(f"FROM new_{table} EXCEPT FROM old_{table}").to_arrow_table() for _, table in writes]
    with Graph(target) as graph, measured(target.path) as result:
        for (query, _), table in zip(writes, tables, strict=True):
            for start in range(0, len(table), 20_000):
                graph.write(query, rows=table.slice(start, 20_000).to_pylist())
    return result


def run(folder: Path, users: int, tweets: int) -> None:
    files, later = make_files(folder / "data", users, tweets)
    project, bare = Project(folder / "project"), Project(folder / "floor")
    os.environ["FLOCKLENS_PROJECT"] = str(project.path)
    steps: dict[str, Cost] = {}

    def step(name: str, *line: object) -> None:
        with measured(project.path) as steps[name]:
            command(*line)

    try:
        command("cypher", "start", "--project", bare.path)  # so that no step includes fetching Neo4j
        command("cypher", "stop", "--project", bare.path)
        step("first load", "ingest", "load", *files)
        first = store.in_graph(project)
        step("labels", "ingest", "labels", folder / "data" / "bot.csv", "--task", "bot")
        step("projection", "cypher", "project")
        step("export (lsa)", "analytics", "export", folder / "export")
        step("clusters", "analytics", "clusters")
        step("coordination", "analytics", "coordination")
        step("stories", "analytics", "stories")
        step("signs", "analytics", "signs")
        step("export (none)", "analytics", "export", folder / "export", "--text", "none")
        step("report", "analytics", "report", folder / "report")
        step("adding a fifth", "ingest", "load", later)
        quick = [
            ("cypher", "run", "RETURN 1"),
            *((name, "--help") for name in ("ingest", "cypher", "analytics", "dashboard")),
        ]
        start_up_seconds = {" ".join(line): statistics.median(_seconds(line) for _ in range(3)) for line in quick}
        LocalServer(project).stop()
        steps["floor"] = floor(project, first, bare)
        steps["plain Bolt loader"] = plain_bolt(project, first, sorted({*store.in_graph(project)} - {*first}), bare)
    finally:
        LocalServer(project).stop()
        LocalServer(bare).stop()

    targets = {
        "first load": ("floor", 2.5),
        "projection": ("floor", 2.5),
        "export (lsa)": ("floor", 2),
        "adding a fifth": ("plain Bolt loader", 1),
    }
    print(f"{tweets:,} synthetic tweets by {users:,} accounts; {machine()}")
    print(f"{'Step':<20}{'Seconds':>8}{'Peak GB':>9}")
    for name, found in steps.items():
        line = f"{name:<20}{found.seconds:>8.1f}{found.peak_gb:>9.1f}"
        if name in targets:
            baseline, max_ratio = targets[name]
            ratio = found.seconds / steps[baseline].seconds
            line += f"  {ratio:.2f} x the {baseline} {against_limit(ratio, max_ratio)}"
        print(line)
    for name, seconds in start_up_seconds.items():
        print(f"{name:<20}{seconds:>8.2f}")


def _seconds(line: tuple[str, ...]) -> float:
    with measured() as result:
        command(*line)
    return result.seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tweets", type=int, default=1_000_000)
    parser.add_argument("--users", type=int, default=50_000)
    options = parser.parse_args()
    os.environ.pop("NEO4J_URI", None)
    with tempfile.TemporaryDirectory() as scratch:
        run(Path(scratch).resolve(), options.users, options.tweets)
