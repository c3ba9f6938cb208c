"""The record of sides that were found from seed terms. It is part of their task's `Predictions`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from analytics.finding import Finding, Point, Section
from analytics.groups.record import Account
from cypher.results.scope import Scope
from cypher.serialise import optional, to_json

if TYPE_CHECKING:
    from cypher.graph import Graph

ERASED = "@"  # in place of a seed's handle


@dataclass(frozen=True)
class Seed:
    term: str
    accounts: int = 0  # that use it
    id_hash: str | None = optional()  # of a retweeted account, to find it once its handle is erased


@dataclass(frozen=True)
class Side:
    name: str
    seeds: list[Seed]
    seeded: int  # accounts that mainly use its terms; a larger side gives the model only a sample of them
    labelled: int  # accounts that people put on it
    accounts: int  # all that are placed on it
    typical: list[Account] = field(default_factory=list)


@dataclass(frozen=True)
class Sides(Finding):
    KIND = "sides"
    QUESTION = "Who takes which side?"

    task: str
    model: str
    sides: list[Side]
    mixed: int  # accounts that use several sides' terms about as often, and so are examples of none
    unknown: int  # accounts that got no side
    one_post: float = 0  # the share of the placed accounts that have one post at most
    scope: Scope | None = optional()  # stored with the predictions, whose `found_sides` adds it

    @property
    def headline(self) -> str:
        *first, last = (f"{side.accounts:,} with “{side.name}”" for side in self.sides)
        placed, seeded = (sum(getattr(side, key) for side in self.sides) for key in ("accounts", "seeded"))
        return (
            f"Of {placed:,} accounts, a model places {', '.join(first)} and {last}. "
            f"It started from {seeded:,} accounts that use a side's seed terms."
        )

    @property
    def limit(self) -> str:
        if self.one_post > 0.5:
            return (
                f"Don't quote these sizes without an audit of a random sample: {self.one_post:.0%} of the accounts "
                "have one post at most. That is little to go on, so other seed terms may give very different sizes."
            )
        return (
            "These are a model's guesses, and even an account that takes no side is given one. Only an audit of a "
            "random sample tells how often they are right."
        )

    def renamed(self, today: Mapping[str, str]) -> Self:
        """Sides that get one name become one side, with the seeds of both."""
        sides: dict[str, Side] = {}
        for side in self.sides:
            name = today.get(side.name, side.name)
            other = sides.get(name, Side(name, [], 0, 0, 0))
            sums = {key: getattr(other, key) + value for key, value in vars(side).items() if key != "name"}
            sides[name] = Side(name, **sums)
        return replace(self, sides=list(sides.values()))

    def emptied(self) -> Self:
        def without_handle(seed: Seed) -> Seed:
            return replace(seed, term=ERASED) if seed.id_hash else seed

        return replace(
            self, sides=[replace(s, seeds=list(map(without_handle, s.seeds)), typical=[]) for s in self.sides]
        )

    @property
    def command(self) -> list[str]:
        seeds = (f"{side.name}={seed.term}" for side in self.sides for seed in side.seeds)
        return ["analytics", "sides", "--task", self.task, *(word for seed in seeds for word in ("--seed", seed))]

    def briefing(self) -> list[Point]:
        return [Point(f"Who takes which side ({self.task})?", self.headline, self.limit, f"sides-{self.task}")]

    def table_rows(self) -> list[dict[str, Any]]:
        return [
            vars(side) | {"seeds": [seed.term for seed in side.seeds], "typical": list(map(str, side.typical))}
            for side in self.sides
        ]

    def as_json(self) -> dict[str, Any]:
        scope = {"scope": self.scope.as_json()} if self.scope else {}
        return to_json(self) | scope | {"headline": self.headline, "limit": self.limit}

    @classmethod
    def current(cls, graph: "Graph") -> list["Sides"]:
        from analytics.training.record import Predictions  # which stores them

        return [each.found_sides for each in Predictions.current(graph) if each.sides]

    @classmethod
    def sections(cls, graph: "Graph") -> list[Section]:
        from analytics.audit import assess
        from analytics.explore.palette import of_classes
        from cypher.labels import audits, tasks

        sections = []
        for each in cls.current(graph):
            colours = of_classes(each.task, tasks.read(graph.project, each.task).classes)
            assessed = [assess(graph.project, audit) for audit in audits.listed(graph.project, each.task)]
            sections.append(Section(cls, each, {"colours": colours, "audits": assessed}))
        return sections
