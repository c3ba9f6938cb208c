"""Runs the studies and TwiBot-20's baselines on the real data sets that can support them, for docs/papers.md.

    python benchmarks/studies.py [--only NAME...] [--data FOLDER] [--work FOLDER]

The folders are those of real.py, whose exports are reused. A stopped run resumes.
"""

import argparse
import os
from pathlib import Path

from real import DATA, default_work_folder
from realdata.workspace import Workspace

from analytics.cli.printing import show_results, show_study
from analytics.evaluation.benchmark import Protocol, benchmark
from analytics.models.registry import SETS
from analytics.studies import running
from analytics.studies.inquiry import Inquiry

SEEDS = 3
# The study, the data set, its task, and further fields of the inquiry.
RUNS = [
    ("information-gain", "botometer", "bot", {}),
    ("profile", "botometer", "bot", {}),
    ("features", "botometer", "bot", {"models": ["forest"]}),
    ("training-size", "botometer", "bot", {"models": ["forest"]}),
    ("transfer", "botometer", "bot", {"models": ["forest", "yang"], "other": "other-bots"}),
    ("relations", "congress", "party", {"models": ["gcn"]}),
    ("training-size", "congress", "party", {"models": ["forest"]}),
    ("encoders", "congress", "party", {"models": ["svm"]}),
]

# For TwiBot-20's baselines: the data set, its task, and the number of splits.
BASELINE_RUNS = [("botometer", "bot", 5), ("congress", "party", 1)]


def run(workspace: Workspace, chosen: list[str]) -> None:
    for study, set_name, task, fields in RUNS:
        if study in chosen or set_name in chosen:
            data = workspace.export(set_name)
            other = {"other": workspace.export(fields["other"])} if "other" in fields else {}
            out = workspace.folder / "studies" / f"{study}-{set_name}"
            print(f"\n{set_name}")
            show_study(running.run(study, Inquiry(data, data.task(task), out, seeds=SEEDS, **fields | other)))
    for set_name, task, seeds in BASELINE_RUNS:
        if "baselines" in chosen or set_name in chosen:
            print(f"\n{set_name}")
            show_results(benchmark(workspace.export(set_name), task, SETS["twibot20"], Protocol(seeds=seeds)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", default=["botometer", "congress"], help="Studies, sets, or baselines.")
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--work", type=Path)
    options = parser.parse_args()
    os.environ.pop("NEO4J_URI", None)
    with Workspace(options.data.resolve(), (options.work or default_work_folder()).resolve()) as opened:
        run(opened, options.only)
