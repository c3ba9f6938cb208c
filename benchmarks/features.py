"""Times the findings and exports of a loaded project, through the library and through the command.

    python benchmarks/features.py PROJECT

It first writes a report, which is not timed, and which stores the findings that it holds. Each call in the library is
timed twice, since the second may find a cache. The command comes last, so it adds its own start to the second time.
Use a copy of the project, since it gains a task. `dashboard.py --project` times the pages.
"""

import argparse
import os
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measure import command, machine

import flocklens


def features(project: flocklens.Project, out: Path) -> dict[str, tuple[Callable, tuple]]:
    """Each feature's call and its command. The seeds and the example are the commonest of their kind."""
    first, second = ("#" + tag for tag in project.query("top_hashtags")["hashtag"][:2])
    busiest = project.query("MATCH (u:User) RETURN u.id AS id ORDER BY COUNT { (u)-[:POSTED]->() } DESC LIMIT 1").id[0]
    seeds, seed_options = {"a": [first], "b": [second]}, ("--seed", f"a={first}", "--seed", f"b={second}")
    sides = ("analytics", "sides", "--task", "timed", *seed_options)
    return {
        "coverage": (project.coverage, ("analytics", "coverage")),
        "topics": (project.topics, ("analytics", "topics")),
        "stories": (project.stories, ("analytics", "stories")),
        "changes": (project.changes, ("analytics", "changes")),
        "drivers": (project.drivers, ("analytics", "drivers")),
        "drivers without feeds": (
            partial(project.drivers, without_feeds=True),
            ("analytics", "drivers", "--without-feeds"),
        ),
        "similar accounts": (partial(project.similar, [busiest]), ("analytics", "similar", busiest)),
        "preview of seeds": (partial(project.seed_matches, seeds), (*sides, "--preview")),
        "sides": (partial(project.sides, "timed", seeds), sides),
        "export of the whole graph": (
            partial(project.export, out / "export", full=True),
            ("analytics", "export", out / "export", "--full"),
        ),
        "pseudonymised report": (
            partial(project.report, out / "shared", pseudonymise=True),
            ("analytics", "report", out / "shared", "--pseudonymise"),
        ),
        "defining co_retweet": (partial(project.define_relation, "co_retweet"), ("cypher", "define", "co_retweet")),
    }


def seconds(work: Callable) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def run(project: flocklens.Project, out: Path) -> None:
    project.report(out / "report")
    print(f"{machine()}\n{'Feature':<28}{'Library':>8}{'Again':>8}{'Command':>8}")
    for name, (call, line) in features(project, out).items():
        times = map(seconds, (call, call, partial(command, *line)))
        print(f"{name:<28}" + "".join(f"{each:>8.1f}" for each in times), flush=True)
    project.remove_relation("co_retweet")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=lambda text: Path(text).resolve())
    options = parser.parse_args()
    os.environ.pop("NEO4J_URI", None)
    os.environ["FLOCKLENS_PROJECT"] = str(options.project)
    warnings.simplefilter("ignore", flocklens.DataWarning)
    with tempfile.TemporaryDirectory() as scratch, flocklens.open(options.project) as opened:
        run(opened, Path(scratch))
