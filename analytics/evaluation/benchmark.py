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
from analytics.models.registry import MODELS, check_models, expand
from cypher.errors import FlocklensError, Option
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

    def resolved(self, task: Task) -> "Protocol":
        """The protocol with the settings that its name implies. `ratio` stays None for the data set's own split."""
        if self.name not in (None, "mgtab", "twibot20"):
            raise FlocklensError(f"There is no protocol {self.name!r}. Choose mgtab or twibot20.")
        if self.name is None:
            return replace(self, ratio=self.ratio or splits.default_ratio(task))
        if self.ratio or (self.name == "mgtab" and self.relations):
            fixed = Option("split" if self.ratio else "relations")
            raise FlocklensError(Option("protocol", self.name), " fixes ", fixed, ". Leave one of them out.")
        if self.name == "mgtab":
            return replace(self, relations=("follower", "friend"), ratio=splits.DEFAULT_RATIO)
        if "bot" not in task.classes:
            raise FlocklensError(f"The protocol twibot20 scores the class bot, which task {task.name} does not have.")
        return self


@dataclass(frozen=True)
class Unscored:
    """A model that can't run, since the data lacks its inputs."""

    model: str
    protocol: str
    baselines: Baselines
    lacks: str


def benchmark(
    data: Dataset,
    task_name: str,
    models: Sequence[str],
    protocol: Protocol | None = None,
    device: str = "auto",
    scores: Sequence[Path] = (),
) -> list[Evaluation | Unscored]:
    """The test scores of each model and of each file in `scores`, with those of the baselines."""
    check_models(models)
    task, device = data.task(task_name), str(choose_device(device))
    protocol = (protocol or Protocol()).resolved(task)
    data = data.with_relations(protocol.relations)
    seeds, ratio = range(protocol.seed, protocol.seed + protocol.seeds), protocol.ratio
    parts = [splits.make_split(task, ratio, seed) for seed in seeds]
    f1_class = "bot" if protocol.name == "twibot20" else None
    how = f"random {':'.join(f'{share:g}' for share in ratio)} splits by group" if ratio else "the data set's own split"
    how += f", seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f", seed {seeds[0]}"
    description = (f"{protocol.name}: " if protocol.name else "") + describe(data, task, how, f1_class)

    baselines = score_baselines(data, task, parts, f1_class)
    ranks.join(device)
    results: list[Evaluation | Unscored] = []
    outside = {name: Outside(path, data, task) for name, path in lists.by_name(scores, taken=models).items()}
    for name in [*models, *outside]:
        if name not in outside and (lacks := twibot.lacking(name, data, task)):
            results.append(Unscored(name, description, baselines, lacks))
            continue
        trials = []
        with step(f"Benchmarking {name}", len(parts)) as advance:
            for seed, split in zip(seeds, parts, strict=True):
                model = outside.get(name) or MODELS[name](Setup(seed, device, protocol.patience, protocol.batches))
                trials.append(trial(model, data, task, split))
                advance(1)
        result = with_baselines(name, description, summarise(task, trials, f1_class), baselines)
        results.append(replace(result, scored=outside[name].scored) if name in outside else result)
    return results


def as_json(result: Evaluation | Unscored) -> dict[str, Any]:
    """Every model gets the same keys, even one without scores or without standard deviations."""
    return dict.fromkeys([*vars(result.baselines.majority), "matched_by"]) | to_json(result)


def as_frame(
    data: Dataset, task: str, models: Sequence[str] | Mapping[str, str], protocol: Protocol, device: str
) -> pd.DataFrame:
    """The scores of `benchmark`, by model. A mapping gives each model the name of its row."""
    named = models if isinstance(models, Mapping) else {name: name for name in expand(list(models))}
    results = benchmark(data, task, list(named.values()), protocol, device)
    rows = dict(zip(named, results, strict=True)) | results[0].baselines.by_name()
    columns = [f"{score}{end}" for score in ("accuracy", "macro_f1", "mcc", "auc") for end in ("", "_std")]
    table = {name: [getattr(row, key, None) for key in columns] for name, row in rows.items()}
    return pd.DataFrame.from_dict(table, "index", float, columns).rename_axis("model")
