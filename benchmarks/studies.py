"""Runs the studies and TwiBot-20's baselines on the real data sets that can support them, for docs/papers.md.

    python benchmarks/studies.py DATA EXPORTS [--only NAME...]

DATA and EXPORTS are those of accuracy.py. The studies are kept in EXPORTS/studies, and resume.
"""

import argparse
import os
from pathlib import Path

from accuracy import exported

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

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("exports", type=Path)
    parser.add_argument("--only", nargs="+", help="Studies, or baselines")
    options = parser.parse_args()
    os.environ.pop("NEO4J_URI", None)
    for name, source, task, how in RUNS:
        if name in (options.only or [name]):
            data = exported(source, options.data, options.exports)
            how = how | {"other": how.get("other") and exported(how["other"], options.data, options.exports)}
            out = options.exports / "studies" / f"{name}-{source}"
            print(f"\n{source}")
            show_study(running.run(name, Inquiry(data, data.task(task), out, seeds=SEEDS, **how)))
    if "baselines" in (options.only or ["baselines"]):
        for source, task, seeds in (("botometer", "bot", 5), ("congress", "party", 1)):
            print(f"\n{source}")
            data = exported(source, options.data, options.exports)
            show_results(benchmark(data, task, SETS["twibot20"], Protocol(seeds=seeds)))
