"""Fits a model on an export, scores it on labels that it never saw, and saves it. No Neo4j is needed."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from analytics.dataset import Dataset
from analytics.evaluation import splits
from analytics.evaluation.benchmark import describe, score_baselines, with_baselines, without_test_labels
from analytics.evaluation.metrics import Trial, calibration, summarise
from analytics.evaluation.splits import Split
from analytics.models import GNNS, Setup, ranks
from analytics.models.crossfit import FOLDS, CrossFitted
from analytics.models.device import choose_device
from analytics.training import reliance, saved, scoring
from cypher.errors import FlocklensError
from cypher.output.progress import step


@dataclass(frozen=True)
class TrainingOptions:
    model: str = "default"
    relations: Sequence[str] | None = None  # None: all that have edges
    seed: int = 0
    device: str = "auto"
    batches: str = "auto"


def train(data: Dataset, task_name: str, out: str | Path, options: TrainingOptions | None = None) -> dict[str, Any]:
    """Save the model and its predictions in the folder `out`, and return its card, which holds its scores.

    Under torchrun all ranks fit a GNN together. The first alone goes on to score and save; the others return nothing.
    """
    options, out = options or TrainingOptions(), Path(out)
    saved.check_destination(out)
    task, data = data.task(task_name), data.with_relations(options.relations)
    device = choose_device(options.device)
    model = CrossFitted(options.model, Setup(options.seed, str(device), batches=options.batches))
    together = options.model in GNNS
    if ranks.rank() and not together:
        return {}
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
        return {}
    probabilities, folds = scoring.predict(model, data), model.folds(data)[split.train]
    parts = [Split(split.train[folds != fold], nothing, split.train[folds == fold]) for fold in np.unique(folds)]
    parts = [split] if given else parts

    def score(trials: list[Trial]) -> dict[str, Any]:
        """The folds together test each account once, and are scored as one."""
        whole = summarise(task, [Trial(*map(np.concatenate, zip(*trials, strict=True)))])
        return {name: value for name, value in whole.items() if not name.endswith("_std")}

    result = score([Trial(part.test, probabilities[part.test]) for part in parts])
    tested = np.concatenate([part.test for part in parts])
    result["calibration"] = calibration(task.y[tested], probabilities[tested])
    how = (
        "the data set's own test set" if given else f"{len(parts)}-fold cross-validation by group, seed {options.seed}"
    )
    relied_on = reliance.measure(model, data, task, split.train)
    card = {
        "id": f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}",
        "model": options.model,
        "seed": options.seed,
        "task": task.name,
        "classes": task.classes,
        "protocol": describe(data, task, how),
        **with_baselines(result, score_baselines(data, task, parts, score)),
        "relations": list(data.relations),
        "chosen_relations": list(data.relations) if options.relations else None,
        **{key: data.manifest[key] for key in ("features", "extra_features", "scaler", "text")},
        "reliance": relied_on,
    }
    predictions = scoring.table(card, data, probabilities)
    card |= {"predicted": len(predictions), "unknown": len(data) - len(predictions)}
    return saved.save(out, card, model, data.folder, predictions)
