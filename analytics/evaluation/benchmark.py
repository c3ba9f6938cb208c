"""Compares models on the same splits of one export. No Neo4j is needed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from analytics import lists
from analytics.dataset import Dataset, Task
from analytics.evaluation import splits
from analytics.evaluation.metrics import summarise
from analytics.evaluation.scores import Baselines, Evaluation
from analytics.evaluation.trials import describe, score_baselines, trial, with_baselines
from analytics.models import Model, Setup, ranks, twibot
from analytics.models.custom import model_maker
from analytics.models.device import choose_device
from analytics.models.outside import Outside
from analytics.models.registry import MODELS, check_models, expand
from cypher.errors import FlocklensError, Option
from cypher.output.progress import step
from cypher.serialise import optional, to_json

# Models by name, as `file.py:NAME`, or as a user's own objects. A mapping gives each the name of its row.
Models = Sequence[Any] | Mapping[str, Any]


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
    labels: Sequence[int] = ()  # train on only so many labels, for each of these numbers, and keep one test set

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
    labels: int | None = optional()


def benchmark(
    data: Dataset,
    task_name: str,
    models: Models,
    protocol: Protocol | None = None,
    device: str = "auto",
    scores: Sequence[Path] = (),
) -> list[Evaluation | Unscored]:
    """The test scores of each model and of each file in `scores`, with those of the baselines.

    With several numbers of labels, all models are listed for the first number, then for the second, and so on.
    """
    if not (named := _by_name(models)) and not scores:
        raise FlocklensError("Name at least one ", Option("model"), ".")
    ours = {name: model for name, model in named.items() if isinstance(model, str) and ":" not in model}
    check_models(ours.values())
    task, device = data.task(task_name), str(choose_device(device))
    protocol = (protocol or Protocol()).resolved(task)
    data = data.with_relations(protocol.relations)
    makers = {name: MODELS[model] if name in ours else model_maker(model) for name, model in named.items()}
    outside = {name: Outside(path, data, task) for name, path in lists.by_name(scores, taken=named).items()}
    makers |= {name: _always(model) for name, model in outside.items()}
    f1_class = "bot" if protocol.name == "twibot20" else None
    counts: Sequence[int | None] = protocol.labels or (None,)
    settings = {labels: _splits(task, protocol, labels) for labels in counts}

    ranks.join(device)
    results: list[Evaluation | Unscored] = []
    for labels, (parts, how) in settings.items():
        description = (f"{protocol.name}: " if protocol.name else "") + describe(data, task, how, f1_class)
        baselines = score_baselines(data, task, parts, f1_class)
        for name, make in makers.items():
            if name in ours and (lacks := twibot.lacking(ours[name], data, task)):
                results.append(Unscored(name, description, baselines, lacks, labels))
                continue
            trials = []
            with step(f"Benchmarking {name}", len(parts)) as advance:
                for seed, split in enumerate(parts, protocol.seed):
                    model = make(Setup(seed, device, protocol.patience, protocol.batches))
                    trials.append(trial(model, data, task, split))
                    advance(1)
            result = with_baselines(name, description, summarise(task, trials, f1_class), baselines)
            results.append(replace(result, scored=outside[name].scored if name in outside else None, labels=labels))
    return results


def _always(model: Model) -> Callable[[Setup], Model]:
    return lambda _: model


def _by_name(models: Models) -> dict[str, Any]:
    if isinstance(models, Mapping):
        return dict(models)
    named: dict[str, Any] = {}
    for model in [models] if isinstance(models, str) else models:
        if isinstance(model, str):
            named |= {name: name for name in expand([model])}
        elif (name := getattr(model, "__name__", type(model).__name__)) in named:
            raise FlocklensError(f"Two models are called {name}. Give the models as a dict, with a name for each.")
        else:
            named[name] = model
    return named


def _splits(task: Task, protocol: Protocol, labels: int | None) -> tuple[list[splits.Split], str]:
    """The split of each seed, and a description of them."""
    seeds, ratio = range(protocol.seed, protocol.seed + protocol.seeds), protocol.ratio
    shares = ":".join(f"{share:g}" for share in ratio or ())
    runs = f"seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"seed {seeds[0]}"
    if labels is None:
        how = f"random {shares} splits by group" if ratio else "the data set's own split"
        return [splits.make_split(task, ratio, seed) for seed in seeds], f"{how}, {runs}"
    fixed = splits.make_split(task, ratio, protocol.seed)
    source = f"one random {shares} split by group" if ratio else "the data set's own split"
    how = f"{labels:,} labels drawn at random, {runs}, tested on the {len(fixed.test):,} test accounts of {source}"
    return [splits.with_few_labels(task, fixed, labels, seed) for seed in seeds], how


def by_labels(results: Sequence[Evaluation | Unscored]) -> dict[int | None, list[Evaluation | Unscored]]:
    """The results of each number of labels. Those of one number share their splits and baselines."""
    return {labels: list(group) for labels, group in groupby(results, lambda result: result.labels)}


def as_json(result: Evaluation | Unscored) -> dict[str, Any]:
    """Every model gets the same keys, even one without scores or without standard deviations."""
    return dict.fromkeys([*vars(result.baselines.majority), "matched_by"]) | to_json(result)


def as_frame(results: Sequence[Evaluation | Unscored]) -> pd.DataFrame:
    """The scores by model, with the baselines last. With several numbers of labels, the index is (labels, model)."""
    columns = [f"{score}{end}" for score in ("accuracy", "macro_f1", "mcc", "auc") for end in ("", "_std")]
    tables = {}
    for labels, group in by_labels(results).items():
        rows: dict[str, object] = {**{result.model: result for result in group}, **group[0].baselines.by_name()}
        table = {name: [getattr(row, key, None) for key in columns] for name, row in rows.items()}
        tables[labels] = pd.DataFrame.from_dict(table, "index", float, columns).rename_axis("model")
    return pd.concat(tables, names=["labels"]) if len(tables) > 1 else tables.popitem()[1]
