"""The record of a saved model."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from analytics.evaluation.scores import Baselines, CalibrationBin, ClassScores, Evaluation
from analytics.features.encoding import Scaler, TextEncoding
from cypher.serialise import optional


@dataclass(frozen=True)
class Reliance:
    """Which sources of data a model was trained with, and how it scores without each."""

    accounts: int
    coverage: dict[str, float]
    macro_f1_without: dict[str, float]
    macro_f1_of_majority: float
    ranges: dict[str, list[list[float]]]  # each feature's quantiles, and the shares of accounts below them


@dataclass(frozen=True, kw_only=True)
class ModelCard(Evaluation):
    """A saved model's model.json. A `seeded` model has no scores, since agreeing with seed terms is not accuracy."""

    accuracy: float = optional()
    macro_f1: float = optional()
    f1: float = optional()
    mcc: float = optional()
    auc: float = optional()
    calibration_error: float = optional()
    f1_of: str = optional()
    accuracy_interval: list[float] = optional()
    tested: int = optional()
    per_class: dict[str, ClassScores] = optional()
    confusion: list[list[int]] = optional()
    baselines: Baselines = optional()

    seeded: bool | None = optional()
    format_version: int
    id: str
    seed: int
    task: str
    classes: list[str]
    calibration: list[CalibrationBin]
    relations: list[str]
    chosen_relations: list[str] | None
    features: list[str]
    extra_features: list[str]
    scaler: Scaler
    text: TextEncoding
    reliance: Reliance
    predicted: int
    unknown: int
    checksums: dict[str, str | None]

    def __post_init__(self) -> None:
        if not self.seeded and None in (self.accuracy, self.baselines):
            raise ValueError("it has no scores")

    def renamed(self, new_names: Mapping[str, str]) -> Self:
        """The card with its classes renamed. Merged classes keep their old names, since each has its own scores."""
        new = [new_names.get(name, name) for name in self.classes]
        names = {old: name if new.count(name) == 1 else old for old, name in zip(self.classes, new, strict=True)}
        per_class = self.per_class and {names[old]: scores for old, scores in self.per_class.items()}
        return replace(self, classes=list(names.values()), per_class=per_class)

    def as_seeded(self) -> Self:
        scores: dict[str, Any] = {each.name: None for each in fields(Evaluation) if each.name != "model"}
        scores["protocol"] = "from seed terms; not tested"
        return replace(self, **scores, calibration=[], seeded=True)
