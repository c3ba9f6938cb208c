"""Compares models on the same splits of one export. No Neo4j is needed."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from analytics.dataset import Dataset, Task
from analytics.evaluation import splits
from analytics.evaluation.metrics import Trial, summarise
from analytics.evaluation.splits import Split
from analytics.models import MODELS, Model, Setup, ranks, twibot
from analytics.models.classic import Majority, Stump
from analytics.models.device import choose_device
from analytics.models.outside import Outside
from cypher.errors import FlocklensError
from cypher.output.progress import step

NEARLY = 0.02  # of accuracy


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


def describe(data: Dataset, task: Task, split: str, f1_class: str | None = None) -> str:
    return (
        f"task {task.name}, {(task.y >= 0).sum():,} labelled accounts; {split}; "
        f"relations: {', '.join(data.relations_with_edges()) or 'none with edges'}; "
        f"F1 is {f'that of the class {f1_class}' if f1_class else 'macro-F1'}"
    )


def without_test_labels(task: Task, split: Split) -> Task:
    """`task` without any label that is not for training or validation, so that no model can see one."""
    y = np.full_like(task.y, -1)
    y[split.train], y[split.val] = task.y[split.train], task.y[split.val]
    return replace(task, y=y)


def trial(model: Model, data: Dataset, task: Task, split: Split) -> Trial:
    model.fit(data, without_test_labels(task, split), split.train, split.val)
    return Trial(split.test, model.predict(data)[split.test])


def score_baselines(
    data: Dataset, task: Task, parts: list[Split], score: Callable[[list[Trial]], dict[str, Any]]
) -> dict[str, Any]:
    """The scores of the majority class and of a one-split tree, and the feature that the tree most often split."""
    stumps = [Stump(Setup()) for _ in parts]
    stump = score([trial(model, data, task, split) for model, split in zip(stumps, parts, strict=True)])
    feature = Counter(model.feature for model in stumps).most_common(1)[0][0]
    majority = score([trial(Majority(), data, task, split) for split in parts])
    return {"majority": majority, "stump": stump | {"feature": feature}}


def with_baselines(result: dict[str, Any], baselines: dict[str, Any]) -> dict[str, Any]:
    """`result` with its baselines, and the one feature that nearly matches it, if there is one."""
    stump, majority = (baselines[name]["accuracy"] for name in ("stump", "majority"))
    shallow = stump >= result["accuracy"] - NEARLY and stump > majority + NEARLY
    return result | {"baselines": baselines, "matched_by": baselines["stump"]["feature"] if shallow else None}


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
) -> list[dict[str, Any]]:
    """A result for each model and each file of `scores`: its scores on the test sets, the baselines', and the protocol.

    A model whose inputs the data lacks has None for its scores, and `lacks` says what.
    """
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
    ranks.join(choose_device(device))
    results = []
    outside = {path.name: Outside(path, data, task) for path in scores}
    for name in [*models, *outside]:
        result: dict[str, Any] = {"model": name, "protocol": f"{protocol.name}: {stated}" if protocol.name else stated}
        if lacks := twibot.lacking(name, data, task):
            nothing = dict.fromkeys([*baselines["majority"], "matched_by"])
            results.append(result | nothing | {"lacks": lacks, "baselines": baselines})
            continue
        trials = []
        with step(f"Benchmarking {name}", len(parts)) as advance:
            for seed, split in zip(seeds, parts, strict=True):
                model = outside.get(name) or MODELS[name](Setup(seed, device, protocol.patience, protocol.batches))
                trials.append(trial(model, data, task, split))
                advance(1)
        result |= {"scored": outside[name].scored} if name in outside else {}
        results.append(with_baselines(result | summarise(task, trials, f1_class), baselines))
    return results
