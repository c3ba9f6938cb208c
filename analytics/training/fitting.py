"""Fits a model on an export, scores it on labels that it never saw, and saves it. No Neo4j is needed."""

import secrets
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np

from analytics.dataset import Dataset
from analytics.evaluation import splits
from analytics.evaluation.metrics import Trial, calibration, summarise
from analytics.evaluation.splits import Split
from analytics.evaluation.trials import describe, score_baselines, with_baselines, without_test_labels
from analytics.models import Setup, ranks
from analytics.models.crossfit import FOLDS, CrossFitted
from analytics.models.device import choose_device
from analytics.training import mix, reliance, saved, scoring
from cypher.errors import FlocklensError
from cypher.output.progress import step
from cypher.results.models import ModelCard


@dataclass(frozen=True)
class TrainingOptions:
    model: str = "default"
    relations: Sequence[str] | None = None  # None: all that have edges
    seed: int = 0
    device: str = "auto"
    batches: str = "auto"


def train(
    data: Dataset,
    task_name: str,
    out: str | Path,
    options: TrainingOptions | None = None,
    saving: AbstractContextManager[None] | None = None,
) -> ModelCard | None:
    """Save the model and its predictions in the folder `out`, and return its card, which holds its scores.

    Under torchrun all ranks fit a GNN together. The first alone goes on to score and save; the others return None.
    `saving` is held while the folder is written.
    """
    options, out = options or TrainingOptions(), Path(out)
    saved.check_destination(out)
    task, data = data.task(task_name), data.with_relations(options.relations)
    device = choose_device(options.device)
    model = CrossFitted(options.model, Setup(options.seed, str(device), batches=options.batches))
    together = options.model != "default"  # and so a GNN
    if ranks.rank() and not together:
        return None
    splits.check_labels(task)
    nothing = np.zeros(0, np.int64)
    given = splits.has_given_split(task)
    split = splits.given_split(task) if given else Split(np.flatnonzero(task.y >= 0), nothing, nothing)
    if not any(rows[split.train].any() for rows in reliance.sources_of_rows(data).values()):
        raise FlocklensError(
            "The labelled accounts have no profiles, tweets or follows to learn from. Load some of those."
        )

    if together:
        ranks.join(device)
    with step("Training", FOLDS + 2) as advance:
        model.fit(data, without_test_labels(task, split), split.train, split.val, advance)
    if ranks.rank():
        return None
    mix.note_labels(model, data, task, split.train)
    relied_on = reliance.measure(model, data, task, split.train)
    probabilities, remarks = scoring.predict(model, task.classes, relied_on, data)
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
    predictions = scoring.table(task.classes, relied_on, data, probabilities)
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
    with saving or nullcontext():
        return saved.save(out, card, model, data.folder, predictions)
