"""The records of a model's scores, which are fractions."""

from dataclasses import dataclass

from cypher.serialise import optional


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
    f1_of: str  # the class that `f1` is of, or "macro"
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

    def by_name(self) -> dict[str, Scores]:
        return {"majority class": self.majority, "one-split tree": self.stump}


@dataclass(frozen=True, kw_only=True)
class Evaluation(Scores):
    model: str
    protocol: str
    baselines: Baselines
    matched_by: str | None  # a single feature that predicts the labels about as well as the model
    scored: int | None = optional()  # how many labelled accounts an outside tool's file holds
    labels: int | None = optional()  # how many labels the model got, if a benchmark limited them

    @property
    def weakness(self) -> str | None:
        """A warning, unless the model clearly beats always guessing the largest class."""
        if not self.baselines:  # a model that learnt from seed terms has no scores
            return None
        # With classes of about one size, the largest in the training folds is often not the largest in the test.
        sizes = list(map(sum, self.confusion))
        largest = max(self.baselines.majority.accuracy, max(sizes) / sum(sizes))
        if self.accuracy_interval[0] > largest:
            return None
        scores = (
            f"it is right for {self.accuracy:.1%} of the tested accounts, and that guess is right for {largest:.1%}"
        )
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
