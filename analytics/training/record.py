"""The record of a task's predictions, and its sentences."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Self

from analytics.finding import Finding, Point, Weight
from analytics.sides.record import Sides
from analytics.training.card import ModelCard
from cypher.errors import Message, Remedy, TooLittleData
from cypher.results.records import Change, TaskResult
from cypher.schema import UNDECIDED
from cypher.serialise import optional

if TYPE_CHECKING:
    from cypher.graph import Graph


class Unseen(StrEnum):
    """How it is known which labels an outside model did not see."""

    STATED = "stated"
    ALL = "all"
    ASSUMED = "assumed"  # to be the test mask that the user was given
    GIVEN_SPLIT = "given split"  # assumed to be the test set that came with the labels
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Outside:
    """The probabilities of a model that was made outside Flocklens."""

    scores: str  # their CSV file, within the project. Forgetting an account removes its row
    classes: list[str]  # of its columns p0, p1 and so on, by their names at the time
    unseen: Unseen

    @property
    def basis(self) -> str:
        return {
            Unseen.STATED: "Whoever added the model stated which labels it had not seen.",
            Unseen.ALL: "Whoever added the model stated that it had seen none of the labels.",
            Unseen.ASSUMED: "That assumes that it never saw the labels in the test mask of `to_pyg`.",
            Unseen.GIVEN_SPLIT: "That assumes that it never saw the test set that came with the labels.",
            Unseen.UNKNOWN: "Nobody has said which labels it did not see.",
        }[self.unseen]


@dataclass(frozen=True, kw_only=True)
class Predictions(ModelCard, Finding, TaskResult):
    KIND, STORED_AS = "predictions", "predictions:"
    QUESTION = "What does the model predict?"
    COMMAND = ("analytics", "train")
    READ_BY = "pred_|conf_|undecided_"

    folder: str  # where the model was saved
    accounts: str | None = optional()  # in a record of format 2, the path of a list in place of a scope
    warnings: list[str] = field(default_factory=list)
    sides: Sides | None = optional()  # set if the model learnt from seed terms in this project
    outside: Outside | None = optional()  # set if the model is not ours. It may have no scores

    def __post_init__(self) -> None:
        if not self.outside:
            super().__post_init__()

    def emptied(self) -> Self:
        """The warnings go too, since they may name a seed's account."""
        return replace(self, sides=self.sides.emptied(), warnings=[]) if self.sides else self

    def renamed(self, new_names: Mapping[str, str]) -> Self:
        return replace(super().renamed(new_names), sides=self.sides and self.sides.renamed(new_names))

    @property
    def properties(self) -> list[str]:
        return [f"{prefix}_{self.task}" for prefix in ("pred", "conf", "model", UNDECIDED)]

    @property
    def found_sides(self) -> Sides:
        assert self.sides
        return replace(self.sides, scope=self.scope)

    @property
    def trained_elsewhere(self) -> bool:
        """If so, the model's scores were not measured on this project's labels."""
        return f"labels:{self.task}" not in self.sources

    @property
    def can_be_explained(self) -> bool:
        """Whether the model would give these predictions again."""
        return not (self.unfinished or self.outside) and set(self.changed) <= {"labels"}

    @property
    def outside_note(self) -> str | None:
        """What is known of an outside model's accuracy."""
        if not self.outside:
            return None
        if self.tested:
            right = f"It was right for {self.accuracy:.1%} of {self.tested:,} labelled accounts that it had not seen."
            return f"{right} {self.outside.basis}"
        why = self.outside.basis if self.outside.unseen == Unseen.UNKNOWN else "Too few labels are unseen by it."
        return f"How often it is right is unknown. {why} An audit can measure that."

    @property
    def headline(self) -> str:
        if self.outside:
            found = f"The outside model “{self.id}” predicts {self.task} for {self.predicted:,} accounts"
            return f"{found}{f', and has no score for {self.unknown:,}' if self.unknown else ''}. {self.outside_note}"
        found = f"Model {self.id} ({self.model}) predicts {self.task} for {self.predicted:,} accounts."
        if self.seeded or self.trained_elsewhere:
            return f"{found} It was not tested on this collection's labels."
        return (
            f"{found} It was right for {self.accuracy:.1%} of {self.tested:,} labelled accounts that it had not seen."
        )

    @property
    def limit(self) -> str:
        weakness = None if self.trained_elsewhere else self.weakness
        return weakness or "A prediction is a guess, and only an audit of a random sample tells how common a class is."

    @property
    def command(self) -> list[str]:
        """Reports are shared, so "..." replaces each path. Sides record their own command."""
        if self.sides:
            return []
        if self.outside:
            return ["analytics", "predict", "--scores", "...", "--task", self.task, "--name", self.model]
        if self.trained_elsewhere:
            return ["analytics", "predict", "..."]
        if self.seeded:
            return ["analytics", "sides", "--task", self.task, "..."]
        options = {
            "--task": self.task,
            "--model": self.model,
            "--seed": str(self.seed),
            "--text": self.text.encoder and PurePath(self.text.encoder).name,
            "--relations": ",".join(self.relations),
        }
        return [*self.COMMAND, *(word for option in options.items() if option[1] for word in map(str, option))]

    @property
    def told_as(self) -> str:
        return Sides.KIND if self.sides else self.KIND

    def briefing(self) -> list[Point]:
        """A count of predictions is not a finding, so only the model's quality is told. Sides speak for themselves."""
        question, section = f"How good is the model for {self.task}?", f"predictions-{self.task}"
        return [] if self.sides else [Point(question, self.headline, self.limit, section, Weight.MINOR)]

    def table_rows(self) -> list[dict[str, Any]]:
        return [{"class": name, **vars(scores)} for name, scores in (self.per_class or {}).items()]

    def needs_folder(self) -> str | None:
        return self.folder if self.trained_elsewhere else None

    def remake(self, graph: "Graph") -> Change:
        from analytics.sides.method import remake_sides
        from analytics.training.outside import publish_scores
        from analytics.training.predictions import remake_predictions

        if self.outside:
            publish_scores(graph, self.task, self.model, self.id, self.outside)
            return Change(self, retrained=False, warnings=[])
        if self.sides:
            return Change(self, retrained=True, warnings=remake_sides(graph, self).warnings)
        return remake_predictions(graph, self)

    @classmethod
    def of_task(cls, graph: "Graph", task: str) -> Self:
        from cypher.results import ledger

        if result := ledger.read(graph, cls, task):
            return result
        raise TooLittleData(f"Task {task} has no predictions.", remedy=Remedy((*cls.COMMAND, "--task", task)))

    @classmethod
    def current(cls, graph: "Graph") -> list[Self]:
        from analytics import refresh
        from cypher.results import ledger

        refresh.require_current(graph, cls.KIND)
        return [each for task in ledger.names(graph.project, cls) if (each := ledger.read(graph, cls, task))]

    @classmethod
    def missing_for(cls, query: str, stored_names: Collection[str]) -> list[Message]:
        return [
            Message((f"No model has predicted the task {task} yet.",), Remedy((*cls.COMMAND, "--task", task)))
            for task in re.findall(r"\.(?:pred|conf)_([\w-]+)", query)
            if task not in stored_names
        ]
