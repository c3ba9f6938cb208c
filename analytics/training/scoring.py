"""Scores the accounts of an export with a saved model."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.dataset import ENCODER, REEXPORT, Dataset
from analytics.dataset.manifest import Manifest
from analytics.evaluation.metrics import Trial
from analytics.features import profile
from analytics.features.text import make_encoder
from analytics.training import mix, reliance
from analytics.training.card import ModelCard
from analytics.training.saved import SavedModel, checksum
from analytics.training.scoring_cache import ScoringCache
from cypher.errors import FlocklensError, Remedy
from cypher.output.progress import step
from cypher.schema import RELATION_NAMES


@dataclass(frozen=True)
class ScoringReport:
    model: str
    task: str
    warnings: list[str]  # about how the data differs from the training data
    predicted: int
    unknown: int


def as_trained(saved: SavedModel, data: Dataset, cache: Path | None = None) -> Dataset:
    """`data` with the model's relations, and its features recomputed by the model's scaler and text encoder."""
    return reencode_features(saved.card, saved.folder, data, cache)


def reencode_features(card: ModelCard | Manifest, folder: Path, data: Dataset, cache: Path | None = None) -> Dataset:
    """Like `as_trained`, for any `folder` that holds a text encoder: a model's, or an export's."""
    if lacking := [name for name in card.relations if name not in (*RELATION_NAMES, *data.manifest.relations)]:
        raise FlocklensError(
            f"The model was trained on the relation {lacking[0]}, which this data lacks.",
            remedy=Remedy(("cypher", "define", lacking[0], "QUERY"), "to define it in the same way"),
        )
    width = len(profile.PROPERTIES)
    same_scaler = data.manifest.scaler == card.scaler
    same_text = data.manifest.text == card.text and checksum(data.folder / ENCODER) == checksum(folder / ENCODER)
    own = card.features[width + card.text.width :]
    if absent := set(own).difference(data.manifest.own_features):
        remedy = Remedy(("ingest", "features", "TABLE"), "to add the same features")
        raise FlocklensError(
            f"The model was trained on the feature {min(absent)}, which this data lacks.", remedy=remedy
        )
    missing = [name for name in card.extra_features if name not in data.manifest.extra_features]
    if missing or not ((same_scaler and same_text) or ((data.folder / "posts.parquet").exists() and card.text.encoder)):
        cause = f"The features of {data.folder} differ from the model's, and can't be recomputed from that folder."
        raise FlocklensError(cause, remedy=REEXPORT)
    properties = data.x[:, :width] if same_scaler else profile.scale(profile.properties(data.users), card.scaler)
    text = data.text
    if not same_text:
        encoder = make_encoder(card.text.encoder or "none", cache)
        encoder.load(folder / ENCODER)
        text = encoder.encode(data.folder / "posts.parquet", len(data))
    if not (same_scaler and same_text) or own != data.manifest.own_features:
        given = data.own[:, pd.Index(data.manifest.own_features).get_indexer(own)]
        data = replace(data, x=np.hstack([properties, text, given], dtype=np.float32))
    if (have := data.manifest.extra_features) != card.extra_features:
        data = replace(data, extra=data.extra[:, [have.index(name) for name in card.extra_features]])
    encoding = {key: getattr(card, key) for key in ("features", "extra_features", "scaler", "text")}
    return replace(data, manifest=replace(data.manifest, **encoding, own_features=own)).with_relations(card.relations)


def predict(cached: ScoringCache, classes: list[str], data: Dataset) -> tuple[Trial, list[str]]:
    """Predictions for this collection's mix of classes, and a warning if that differs from the labels' mix."""
    model, rows = cached.model, np.arange(len(data))
    with step("Scoring the accounts", len(data)) as advance:
        logits = model.logits_of(cached.inputs, rows, model.folds(data), advance)
    others = mix.unlabelled(model, data) & cached.known
    if cached.shift:
        logits[others] = cached.shift.logits(logits[others])
    probabilities = model.probabilities(logits)
    answers = Trial(rows, probabilities, model.choose(probabilities))
    if not cached.shift:
        return answers, []
    labels = model.state["present"][model.state["held out labels"]]
    before, after = np.bincount(labels, minlength=len(classes)) / len(labels), probabilities[others].mean(axis=0)
    rarer = (before - after).argmax()
    return answers, [
        f"The class {classes[rarer]} has {before[rarer]:.0%} of the model's labels, but seems rarer among the other "
        "accounts. Their predictions are corrected for that. The model's test scores are for the labels' mix."
    ]


def table(classes: list[str], known: np.ndarray, data: Dataset, answers: Trial) -> pd.DataFrame:
    """`id`, `prediction` and `confidence`, for the `known` accounts."""
    prediction, confidence = np.array(classes)[answers.predicted], answers.confidence
    return pd.DataFrame({"id": data.users["id"], "prediction": prediction, "confidence": confidence})[known]


def build_cache(saved: SavedModel, data: Dataset, cache: Path | None = None) -> tuple[ScoringCache, list[str]]:
    """The scoring cache for `data`, and warnings about how `data` differs from the training data."""
    data, card = as_trained(saved, data, cache), saved.card
    model, remarks = reliance.check(card.reliance, saved.model, data)
    known = reliance.known_rows(data, card.reliance.coverage)
    return ScoringCache.find(model, card.classes, data, model.inputs(data), known), remarks


def score(
    saved: SavedModel, data: Dataset, cache: Path | None = None, cache_to: Path | None = None
) -> tuple[pd.DataFrame, ScoringReport]:
    """The predictions, and a report on them. If `cache_to` is given, the scoring cache is written there."""
    cached, remarks = build_cache(saved, data, cache)
    answers, of_mix = predict(cached, saved.card.classes, data)
    cached.write(cache_to)
    predictions = table(saved.card.classes, cached.known, data, answers)
    unknown = len(data) - len(predictions)
    if saved.card.seeded:
        remarks.append(
            "This model learnt from seed terms. Applied on its own, it gives a side even to accounts that take none."
        )
    return predictions, ScoringReport(saved.card.id, saved.card.task, remarks + of_mix, len(predictions), unknown)
