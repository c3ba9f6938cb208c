"""Scores the models on three real data sets, under the protocols that docs/models.md describes.

    python benchmarks/accuracy.py DATA EXPORTS [--only default|baselines]

DATA holds the folders congress, mgtab-friends and bot-repository. Their exports are made in EXPORTS, or reused.
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
from measure import command

from analytics.cli.printing import show_results
from analytics.dataset import Dataset, read_export
from analytics.evaluation import splits
from analytics.evaluation.benchmark import Protocol, benchmark
from analytics.evaluation.metrics import summarise
from analytics.evaluation.scores import Scores
from analytics.evaluation.trials import trial
from analytics.models import Setup, twibot
from analytics.models.registry import MODELS

COMPARED = [name for name in MODELS if name not in twibot.BASELINES]
# For each data set: its files, and its labels by task. The Bot Repository's sets bring their own.
SETS = {
    "congress": (["congress/tweets"], {"party": "congress/party.csv"}),
    "mgtab-friends": (["mgtab-friends/follows.csv"], {task: f"mgtab-friends/{task}.csv" for task in ("bot", "stance")}),
    "botometer": (["bot-repository/botometer-feedback-2019"], {}),
    "other-bots": ([f"bot-repository/{name}-2019" for name in ("botwiki", "vendor-purchased", "verified")], {}),
}


def exported(name: str, data: Path, exports: Path) -> Dataset:
    if not (exports / name).exists():
        files, tasks = SETS[name]
        with tempfile.TemporaryDirectory() as project:
            try:
                command("ingest", "load", *(data / each for each in files), "--project", project)
                for task, labels in tasks.items():
                    command("ingest", "labels", data / labels, "--task", task, "--project", project)
                command("analytics", "export", exports / name, "--project", project)
            finally:
                command("cypher", "stop", "--project", project)
    return read_export(exports / name).with_relations()


def five_folds(data: Dataset, name: str) -> Scores:
    task = data.task("bot")
    labelled = np.flatnonzero(task.y >= 0)
    parts = [
        splits.Split(np.setdiff1d(labelled, test), test[:0], test) for test in splits.deal(task, labelled, [1] * 5, 0)
    ]
    return summarise(task, [trial(MODELS[name](Setup()), data, task, split) for split in parts])


def report(setting: str, result: Scores, **targets: float) -> None:
    scores = ", ".join(
        f"{name} {getattr(result, name):.4f} ± {getattr(result, f'{name}_std'):.4f}"
        + (
            f" (at least {targets[name]}: {'met' if getattr(result, name) >= targets[name] else 'MISSED'})"
            if name in targets
            else ""
        )
        for name in ("accuracy", "macro_f1", "auc", "calibration_error")
    )
    print(f"{setting}: {scores}", flush=True)


def default_model(sets: dict[str, Dataset]) -> None:
    for share, target in ((70, 0.97), (10, 0.965), (4, 0.955)):
        (result,) = benchmark(sets["congress"], "party", ["default"], Protocol(ratio=(share, 0, 100 - share), seeds=10))
        report(f"congress, {share}% labelled", result, accuracy=target)
    report("botometer", five_folds(sets["botometer"], "default"), auc=0.87)
    for task, accuracy, macro_f1 in (("bot", 0.84, 0.78), ("stance", 0.805, 0.795)):
        (result,) = benchmark(sets["mgtab-friends"], task, ["default"], Protocol(seeds=10))
        report(f"mgtab-friends, {task}", result, accuracy=accuracy, macro_f1=macro_f1)


def baselines(sets: dict[str, Dataset]) -> None:
    for ratio in ((70, 20, 10), (4, 0, 96)):
        show_results(benchmark(sets["congress"], "party", COMPARED, Protocol(ratio=ratio, seeds=3)))
    for name in [*COMPARED, "yang"]:
        report(f"botometer, {name}", five_folds(sets["botometer"], name))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("exports", type=Path)
    parser.add_argument("--only", choices=("default", "baselines"))
    options = parser.parse_args()
    os.environ.pop("NEO4J_URI", None)
    found = {name: exported(name, options.data, options.exports) for name in SETS}
    if options.only != "baselines":
        default_model(found)
    if options.only != "default":
        baselines(found)
