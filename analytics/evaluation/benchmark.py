"""Compares models on the same splits of one export. No Neo4j is needed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from analytics import lists
from analytics.dataset import Dataset, Task
from analytics.evaluation import splits
from analytics.evaluation.metrics import summarise
from analytics.evaluation.scores import Baselines, Evaluation
from analytics.evaluation.trials import describe, score_baselines, trial, with_baselines
from analytics.models import Setup, ranks, twibot
from analytics.models.device import choose_device
from analytics.models.outside import Outside
from analytics.models.registry import MODELS, expand
from cypher.errors import FlocklensError
from cypher.output.progress import step
from cypher.serialise import to_json


@dataclass(frozen=True)
class Protocol:
    """How models are compared. Without `ratio`, the split is the data set's own if it has one, else 70:20:10."""

    name: str | None = None
    relations: Sequence[str] | None = None  # None: all that have edges
    ratio: splits.Ratio | None = None
    seed: int = 0
    seeds: int = 5
    patience: int = Setup.patience
    batches: str = Setup.batches

    def settled(self, task: Task) -> "Protocol":
        """With what its name implies filled in. `ratio` is then None only for the data set's own split."""
        if self.name not in (None, "mgtab", "twibot20"):
            raise FlocklensError(f"There is no protocol {self.name!r}. Choose mgtab or twibot20.")
        if self.name and (self.ratio or (self.name == "mgtab" and self.relations)):
            raise FlocklensError(
                f"--protocol {self.name} fixes {'--split' if self.ratio else '--relations'}. Leave one out."
            )
        if self.name == "mgtab":
            return replace(self, relations=("follower", "friend"), ratio=splits.DEFAULT_RATIO)
        if self.name == "twibot20" and "bot" not in task.classes:
            raise FlocklensError(f"--protocol twibot20 scores the class bot, which task {task.name} does not have.")
        if self.name is None and self.ratio is None and not splits.has_given_split(task):
            return replace(self, ratio=splits.DEFAULT_RATIO)
        return self


@dataclass(frozen=True)
class Unscored:
    """A model whose inputs the data lacks."""

    model: str
    protocol: str
    baselines: Baselines
    lacks: str


def check_models(names: Sequence[str]) -> None:
    if unknown := [name for name in names if name not in MODELS]:
        raise FlocklensError(f"There is no model {unknown[0]!r}. Choose among {', '.join(MODELS)}.")


def benchmark(
    data: Dataset,
    task_name: str,
    models: Sequence[str],
    protocol: Protocol | None = None,
    device: str = "auto",
    scores: Sequence[Path] = (),
) -> list[Evaluation | Unscored]:
    """A result for each model and each file of `scores`: its scores on the test sets, and the baselines'."""
    check_models(models)
    task, device = data.task(task_name), str(choose_device(device))
    protocol = (protocol or Protocol()).settled(task)
    data = data.with_relations(protocol.relations)
    seeds, ratio = range(protocol.seed, protocol.seed + protocol.seeds), protocol.ratio
    parts = [splits.random_split(task, ratio, seed) if ratio else splits.given_split(task) for seed in seeds]
    f1_class = "bot" if protocol.name == "twibot20" else None
    how = f"random {':'.join(f'{share:g}' for share in ratio)} splits by group" if ratio else "the data set's own split"
    stated = describe(
        data, task, f"{how}, seeds {seeds[0]} to {seeds[-1]}" if seeds[1:] else f"{how}, seed {seeds[0]}", f1_class
    )

    baselines = score_baselines(data, task, parts, lambda trials: summarise(task, trials, f1_class))
    ranks.join(device)
    results: list[Evaluation | Unscored] = []
    stated = f"{protocol.name}: {stated}" if protocol.name else stated
    outside = {name: Outside(path, data, task) for name, path in lists.by_name(scores, taken=models).items()}
    for name in [*models, *outside]:
        if name not in outside and (lacks := twibot.lacking(name, data, task)):
            results.append(Unscored(name, stated, baselines, lacks))
            continue
        trials = []
        with step(f"Benchmarking {name}", len(parts)) as advance:
            for seed, split in zip(seeds, parts, strict=True):
                model = outside.get(name) or MODELS[name](Setup(seed, device, protocol.patience, protocol.batches))
                trials.append(trial(model, data, task, split))
                advance(1)
        result = with_baselines(name, stated, summarise(task, trials, f1_class), baselines)
        results.append(replace(result, scored=outside[name].scored) if name in outside else result)
    return results


def as_json(result: Evaluation | Unscored) -> dict[str, Any]:
    """Every model has the same keys, also if it has no scores, or only one seed and so no spread."""
    return dict.fromkeys([*vars(result.baselines.majority), "matched_by"]) | to_json(result)


def as_frame(
    data: Dataset, task: str, models: Sequence[str] | Mapping[str, str], protocol: Protocol, device: str
) -> pd.DataFrame:
    """The scores of `benchmark`, by model. A mapping gives each model the name of its row."""
    named = models if isinstance(models, Mapping) else {name: name for name in expand(list(models))}
    results = benchmark(data, task, list(named.values()), protocol, device)
    baselines = results[0].baselines
    rows = dict(zip(named, results, strict=True)) | {
        "majority class": baselines.majority,
        "one-split tree": baselines.stump,
    }
    columns = [f"{score}{end}" for score in ("accuracy", "macro_f1", "mcc", "auc") for end in ("", "_std")]
    table = {name: [getattr(row, key, None) for key in columns] for name, row in rows.items()}
    return pd.DataFrame.from_dict(table, "index", float, columns).rename_axis("model")
