"""Fits a model on an export, tests it on held-out labels, and saves it. No Neo4j is needed."""

import secrets
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.dataset import Dataset, Task
from analytics.evaluation import splits
from analytics.evaluation.metrics import calibration, summarise
from analytics.evaluation.splits import Split
from analytics.evaluation.trials import describe, score_baselines, with_baselines
from analytics.models import Setup, device_for, ranks
from analytics.models.crossfit import FOLDS, CrossFitted
from analytics.training import mix, reliance, saved, scoring
from analytics.training.card import ModelCard
from analytics.training.scoring_cache import ScoringCache
from cypher.errors import FlocklensError
from cypher.output.progress import step


@dataclass(frozen=True)
class TrainingOptions:
    model: str = "default"
    relations: Sequence[str] | None = None  # None: all that have edges
    seed: int = 0
    device: str = "auto"
    batches: str = "auto"


@dataclass(frozen=True)
class Fitted:
    card: ModelCard
    model: CrossFitted
    predictions: pd.DataFrame


def train(
    data: Dataset,
    task_name: str,
    out: str | Path,
    options: TrainingOptions | None = None,
    saving: AbstractContextManager[None] | None = None,
    cache_to: Path | None = None,
) -> ModelCard | None:
    """Fit a model, and save it with its predictions in the folder `out`. Saving runs inside the context `saving`."""
    saved.check_destination(Path(out))
    if not (fitted := fit(data, data.task(task_name), options or TrainingOptions(), cache_to)):
        return None
    with saving or nullcontext():
        return saved.save(Path(out), fitted.card, fitted.model, data.folder, fitted.predictions)


def fit(
    data: Dataset, task: Task, options: TrainingOptions, cache_to: Path | None = None, correct_mix: bool = True
) -> Fitted | None:
    """A model, its card and its predictions. If `cache_to` is given, the scoring cache is written there.

    Under torchrun all ranks fit a GNN together. Only the first goes on to score, and the others return None.
    """
    data = data.with_relations(options.relations)
    device = device_for(options.model, options.device)
    model = CrossFitted(options.model, Setup(options.seed, device, batches=options.batches))
    is_gnn = options.model != "default"
    if ranks.rank() and not is_gnn:
        return None
    splits.check_labels(task)
    no_rows = np.zeros(0, np.int64)
    given = splits.has_given_split(task)
    split = splits.given_split(task) if given else Split(task.labelled, no_rows, no_rows)
    coverage = reliance.coverage_of(data, split.train)
    if not any(coverage.values()):
        raise FlocklensError(
            "The labelled accounts have no profiles, tweets or follows to learn from. Load some first."
        )

    if is_gnn:
        ranks.join(device)
    with step("Training", FOLDS + 2) as advance:
        inputs = model.fit(data, task.only(split.train, split.val), split.train, split.val, advance)
    if ranks.rank():
        return None
    mix.record_labels(model, data, task, split.train)
    if not correct_mix:
        mix.never_correct(model)
    known = reliance.known_rows(data, coverage)
    cached = ScoringCache.find(model, task.classes, data, inputs, known)
    answers, remarks = scoring.predict(cached, task.classes, data)
    cached.write(cache_to)
    del cached, inputs  # frees their memory, since the next step builds other inputs
    relied_on = reliance.measure(model, data, task, split.train)
    folds = model.folds(data)[split.train]
    parts = [Split(split.train[folds != fold], no_rows, split.train[folds == fold]) for fold in np.unique(folds)]
    parts = [split] if given else parts

    tested = answers.take(np.concatenate([part.test for part in parts]))  # the folds together test each account once
    how = f"{len(parts)}-fold cross-validation by group, seed {options.seed}"
    protocol = describe(data, task, "the data set's own test set" if given else how)
    protocol = ". ".join([protocol, *_scarce_classes(task.only(split.train)), *remarks]).removesuffix(".")
    scores = summarise(task, [tested])
    baselines = score_baselines(data, task, parts, pooled=True)
    predictions = scoring.table(task.classes, known, data, answers)
    card = ModelCard(
        **vars(with_baselines(options.model, protocol, scores, baselines)),
        format_version=saved.FORMAT_VERSION,
        id=f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}",
        seed=options.seed,
        task=task.name,
        classes=task.classes,
        calibration=calibration(tested.confidence, tested.predicted == task.y[tested.rows]),
        relations=list(data.relations),
        chosen_relations=list(data.relations) if options.relations else None,
        features=data.manifest.features,
        extra_features=data.manifest.extra_features,
        scaler=data.manifest.scaler,
        text=data.manifest.text,
        reliance=relied_on,
        predicted=len(predictions),
        unknown=len(data) - len(predictions),
        checksums={},
    )
    return Fitted(card, model, predictions)


def _scarce_classes(task: Task) -> list[str]:
    return [
        f"The class {name} has only {'one label' if count == 1 else f'{count} labels'}, too few to learn it well"
        for name, count in splits.groups_by_class(task).items()
        if count < splits.MIN_GROUPS_PER_CLASS
    ]
