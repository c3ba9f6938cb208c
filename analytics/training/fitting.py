"""Fits a model on an export, scores it on labels that it never saw, and saves it. No Neo4j is needed."""

import secrets
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.dataset import Dataset, Task
from analytics.evaluation import splits
from analytics.evaluation.metrics import Trial, calibration, summarise
from analytics.evaluation.splits import Split
from analytics.evaluation.trials import describe, score_baselines, with_baselines, without_test_labels
from analytics.models import Setup, device_for, ranks
from analytics.models.crossfit import FOLDS, CrossFitted
from analytics.training import mix, reliance, saved, scoring
from analytics.training.card import ModelCard
from analytics.training.grounds import Grounds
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
    keep: Path | None = None,
) -> ModelCard | None:
    """`fit`, and save the model and its predictions in the folder `out`. `saving` is held while that is written."""
    saved.check_destination(Path(out))
    if not (fitted := fit(data, data.task(task_name), options or TrainingOptions(), keep)):
        return None
    with saving or nullcontext():
        return saved.save(Path(out), fitted.card, fitted.model, data.folder, fitted.predictions)


def fit(
    data: Dataset, task: Task, options: TrainingOptions, keep: Path | None = None, correct_mix: bool = True
) -> Fitted | None:
    """A model, its card, which holds its scores, and its predictions. Their grounds are written to the folder `keep`.

    Under torchrun all ranks fit a GNN together. The first alone goes on to score; the others return None.
    """
    data = data.with_relations(options.relations)
    device = device_for(options.model, options.device)
    model = CrossFitted(options.model, Setup(options.seed, device, batches=options.batches))
    together = options.model != "default"  # and so a GNN
    if ranks.rank() and not together:
        return None
    splits.check_labels(task)
    nothing = np.zeros(0, np.int64)
    given = splits.has_given_split(task)
    split = splits.given_split(task) if given else Split(np.flatnonzero(task.y >= 0), nothing, nothing)
    coverage = reliance.coverage_of(data, split.train)
    if not any(coverage.values()):
        raise FlocklensError(
            "The labelled accounts have no profiles, tweets or follows to learn from. Load some of those."
        )

    if together:
        ranks.join(device)
    with step("Training", FOLDS + 2) as advance:
        inputs = model.fit(data, without_test_labels(task, split), split.train, split.val, advance)
    if ranks.rank():
        return None
    mix.note_labels(model, data, task, split.train)
    if not correct_mix:
        mix.never_correct(model)
    known = reliance.known_rows(data, coverage)
    grounds = Grounds.find(model, task.classes, data, inputs, known)
    probabilities, remarks = scoring.predict(grounds, task.classes, data)
    grounds.write(keep)
    del grounds, inputs  # before the next step makes others
    relied_on = reliance.measure(model, data, task, split.train)
    folds = model.folds(data)[split.train]
    parts = [Split(split.train[folds != fold], nothing, split.train[folds == fold]) for fold in np.unique(folds)]
    parts = [split] if given else parts

    score = partial(summarise, task, pooled=True)  # the folds together test each account once
    tested = np.concatenate([part.test for part in parts])
    how = (
        "the data set's own test set" if given else f"{len(parts)}-fold cross-validation by group, seed {options.seed}"
    )
    protocol = ". ".join([describe(data, task, how), *remarks]).removesuffix(".")
    scores, baselines = score([Trial(tested, probabilities[tested])]), score_baselines(data, task, parts, score)
    predictions = scoring.table(task.classes, known, data, probabilities)
    card = ModelCard(
        **vars(with_baselines(options.model, protocol, scores, baselines)),
        format_version=saved.FORMAT_VERSION,
        id=f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}",
        seed=options.seed,
        task=task.name,
        classes=task.classes,
        calibration=calibration(task.y[tested], probabilities[tested]),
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
