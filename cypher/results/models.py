"""The records of a model's scores, of a saved model, and of its predictions. Scores are fractions."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from cypher.results.records import Result
from cypher.results.sides import Sides
from cypher.serialise import optional

Scaler = dict[str, list[int | float]]  # the least and greatest value of each numeric property


@dataclass(frozen=True)
class ClassScores:
    precision: float | None
    recall: float | None


@dataclass(frozen=True, kw_only=True)
class Scores:
    """Means over runs, and standard deviations where runs were repeated."""

    accuracy: float
    accuracy_std: float | None = optional()
    macro_f1: float
    macro_f1_std: float | None = optional()
    f1: float
    f1_std: float | None = optional()
    mcc: float
    mcc_std: float | None = optional()
    auc: float
    auc_std: float | None = optional()
    calibration_error: float
    calibration_error_std: float | None = optional()
    f1_of: str  # a class, or macro
    accuracy_interval: list[float]
    tested: int
    per_class: dict[str, ClassScores]
    confusion: list[list[int]]


@dataclass(frozen=True)
class StumpScores(Scores):
    feature: str | None


@dataclass(frozen=True)
class Baselines:
    majority: Scores
    stump: StumpScores


@dataclass(frozen=True, kw_only=True)
class Evaluation(Scores):
    model: str
    protocol: str
    baselines: Baselines
    matched_by: str | None  # the one feature that does about as well
    scored: int | None = optional()  # how many labelled accounts an outside tool's file holds

    @property
    def weakness(self) -> str | None:
        """A warning, unless the model is clearly right more often than naming the largest class every time."""
        if not self.baselines:  # it is seeded
            return None
        # With classes of about one size, the largest in the training folds is often not the largest in the test.
        sizes = list(map(sum, self.confusion))
        largest = max(self.baselines.majority.accuracy, max(sizes) / sum(sizes))
        if self.accuracy_interval[0] > largest:
            return None
        scores = f"it is right for {self.accuracy:.1%} of the tested accounts, and that guess for {largest:.1%}"
        if self.accuracy <= largest:
            return f"This model is no better than always guessing the largest class: {scores}. Don't rely on it."
        return (
            f"This model may be no better than always guessing the largest class: {scores}, which with "
            f"{self.tested:,} accounts could be luck."
        )


@dataclass(frozen=True)
class CalibrationBin:
    accounts: int
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class TextEncoding:
    encoder: str | None
    width: int


@dataclass(frozen=True)
class Reliance:
    """What a model's training data had, and how it scores without each part of that."""

    accounts: int
    coverage: dict[str, float]
    macro_f1_without: dict[str, float]
    macro_f1_of_majority: float
    ranges: dict[str, list[list[float]]]  # for each feature: cuts, and the shares of accounts below them


@dataclass(frozen=True, kw_only=True)
class ModelCard(Evaluation):
    """A saved model's model.json. One that is `seeded` has no scores: agreement with seed terms is no accuracy."""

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

    def renamed(self, today: Mapping[str, str]) -> Self:
        """Classes that were merged keep their own names here, since the scores are of them apart."""
        new = [today.get(name, name) for name in self.classes]
        names = {old: name if new.count(name) == 1 else old for old, name in zip(self.classes, new, strict=True)}
        per_class = self.per_class and {names[old]: scores for old, scores in self.per_class.items()}
        return replace(self, classes=list(names.values()), per_class=per_class)

    def as_seeded(self) -> Self:
        scores: dict[str, Any] = {each.name: None for each in fields(Evaluation) if each.name != "model"}
        scores["protocol"] = "from seed terms; not tested"
        return replace(self, **scores, calibration=[], seeded=True)


@dataclass(frozen=True, kw_only=True)
class Predictions(ModelCard, Result):
    KIND = "predictions"
    READ_BY = "pred_|conf_"

    folder: str  # where the model was saved
    accounts: str | None = None  # the path of the list that it keeps to
    warnings: list[str] = field(default_factory=list)
    sides: Sides | None = optional()  # if it was seeded in this project

    def emptied(self) -> Self:
        """The warnings of sides may name a seed's account."""
        return replace(self, sides=self.sides.emptied(), warnings=[]) if self.sides else self

    def renamed(self, today: Mapping[str, str]) -> Self:
        return replace(super().renamed(today), sides=self.sides and self.sides.renamed(today))

    @property
    def name(self) -> str:
        return self.task

    @property
    def properties(self) -> list[str]:
        return [f"{prefix}_{self.task}" for prefix in ("pred", "conf", "model")]

    @property
    def trained_elsewhere(self) -> bool:
        """Its scores are then not of this project's labels."""
        return f"labels:{self.task}" not in self.sources

    @property
    def can_be_explained(self) -> bool:
        """Whether the model would give these predictions again."""
        return not self.unfinished and set(self.changed) <= {"labels"}
