"""The record of sides that were found from seed terms. It is part of their task's `Predictions`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from analytics.finding import Finding, Point, Section, Weight
from analytics.groups.record import Account
from cypher.output.notebook import Tabular
from cypher.results.records import Result
from cypher.results.scope import Scope
from cypher.schema import UNDECIDED
from cypher.serialise import optional, to_json
from cypher.wording import counted, listed

if TYPE_CHECKING:
    from cypher.graph import Graph

ERASED = "@"  # in place of a seed's handle
MAX_UNDECIDED_TO_COMPARE = 0.25  # with a larger share undecided, the sides' counts say little of their sizes


@dataclass(frozen=True)
class Seed:
    term: str
    accounts: int = 0  # that use it
    id_hash: str | None = optional()  # of a retweeted account, to find it once its handle is erased
    opposed: int = 0  # accounts whose bio negates it, as in "anti-UKIP" or "ex-UKIP". They are not among `accounts`

    @property
    def counts(self) -> str:
        opposed = f"; {self.opposed:,} more negate it" if self.opposed else ""
        return counted(self.accounts, "account") + opposed

    def __str__(self) -> str:
        return f"{self.term} ({self.counts})"


@dataclass(frozen=True)
class Match:
    account: Account
    text: str  # the bio or post that matches. It is empty for a list of retweets without posts


@dataclass(frozen=True)
class TermMatches:
    side: str | None  # None for an excluded term
    seed: Seed
    sample: list[Match]
    opposed: list[Match]

    @property
    def title(self) -> str:
        return f"{self.seed.term} ({f'for {self.side}' if self.side else 'excluded'}): {self.seed.counts}"


@dataclass(frozen=True)
class Matches(Tabular):
    """What the terms match, before any is used. It is never stored."""

    ADVICE = "These matches are a random sample. If they are not on that side, drop the term, or add one to exclude."

    terms: list[TermMatches]

    def summary(self) -> list[str]:
        return [*(each.title for each in self.terms), self.ADVICE]

    def table_rows(self) -> list[dict[str, Any]]:
        return [
            {"side": each.side, "term": each.seed.term, "accounts": each.seed.accounts, "account": str(match.account)}
            | {"opposed": is_opposed, "text": match.text}
            for each in self.terms
            for is_opposed, matches in ((False, each.sample), (True, each.opposed))
            for match in matches
        ]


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
    unknown: int  # accounts of which nothing is known that the model reads
    one_post: float = 0  # the share of the accounts that have one post at most
    scope: Scope | None = optional()  # stored with the predictions, whose `found_sides` adds it
    undecided: int | None = optional()  # all accounts without a side. None in formats 1 and 2, which had no such check
    excluded: list[Seed] = field(default_factory=list)

    @property
    def sizes(self) -> dict[str, int]:
        """The number of accounts on each side, and then of the undecided."""
        return {side.name: side.accounts for side in self.sides} | {UNDECIDED: self.undecided or self.unknown}

    @property
    def has_sizes(self) -> bool:
        """Whether few enough accounts are undecided for the counts to show the sides' sizes."""
        return self.sizes[UNDECIDED] <= MAX_UNDECIDED_TO_COMPARE * sum(self.sizes.values())

    @property
    def headline(self) -> str:
        *first, last = (f"{side.accounts:,} with “{side.name}”" for side in self.sides)
        seeded, undecided = sum(side.seeded for side in self.sides), self.sizes[UNDECIDED]
        return (
            f"Of {sum(self.sizes.values()):,} accounts, a model places {', '.join(first)} and {last}, and leaves "
            f"{undecided:,} undecided. It started from {seeded:,} accounts that use a side's seed terms."
        )

    @property
    def limit(self) -> str:
        if self.undecided is None:
            return "An earlier version found these sides, and gave one to accounts that take none. Find them again."
        guesses = "Only an audit of a random sample tells how often the model is right."
        if self.has_sizes:
            return f"An undecided account takes no side, or shows too little of it here. {guesses}"
        why = f", since {self.one_post:.0%} of all have one post at most" if self.one_post > 0.5 else ""
        return (
            f"Don't read these counts as the sides' sizes: too many accounts are undecided{why}. "
            f"The side with the more distinctive terms gets more of its accounts placed. {guesses}"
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

        sides = [replace(side, seeds=list(map(without_handle, side.seeds)), typical=[]) for side in self.sides]
        return replace(self, sides=sides, excluded=list(map(without_handle, self.excluded)))

    @property
    def command(self) -> list[str]:
        options = [("--seed", f"{side.name}={seed.term}") for side in self.sides for seed in side.seeds]
        options += [("--exclude", seed.term) for seed in self.excluded]
        return ["analytics", "sides", "--task", self.task, *(word for option in options for word in option)]

    def briefing(self) -> list[Point]:
        """Counts that can't be read as the sides' sizes get one line."""
        first, *others = self.sides
        sizes = [f"{counted(first.accounts, 'account')} with “{first.name}”"]
        sizes += [f"{side.accounts:,} with “{side.name}”" for side in others]
        answer = f"A model places {listed(sizes)}, and leaves {self.sizes[UNDECIDED]:,} undecided."
        question, weight = f"Who takes which side ({self.task})?", Weight.MAIN if self.has_sizes else Weight.MINOR
        return [Point(question, answer, self.limit, f"sides-{self.task}", weight)]

    def brief_values(self, graph: "Graph") -> dict[str, Any]:
        from analytics.explore.palette import of_classes
        from cypher.labels import tasks

        return {"colours": of_classes(self.task, tasks.read(graph.project, self.task).classes)}

    def table_rows(self) -> list[dict[str, Any]]:
        return [
            vars(side) | {"seeds": [seed.term for seed in side.seeds], "typical": list(map(str, side.typical))}
            for side in [*self.sides, Side(UNDECIDED, [], 0, 0, self.sizes[UNDECIDED])]
        ]

    def as_json(self) -> dict[str, Any]:
        scope = {"scope": self.scope.as_json()} if self.scope else {}
        return to_json(self) | scope | {"headline": self.headline, "limit": self.limit}

    @classmethod
    def current(cls, graph: "Graph") -> list["Sides"]:
        from analytics.training.record import Predictions  # which stores them

        return cls.among(graph, Predictions.current(graph))

    @classmethod
    def among(cls, graph: "Graph", results: Iterable[Result]) -> list["Sides"]:
        from analytics.training.record import Predictions

        return [each.found_sides for each in Predictions.among(graph, results) if each.sides]

    @classmethod
    def sections(cls, graph: "Graph") -> list[Section]:
        from analytics.audit import assess
        from cypher.labels import audits

        sections = []
        for each in cls.current(graph):
            assessed = [assess(graph.project, audit) for audit in audits.listed(graph.project, each.task)]
            sections.append(Section(cls, each, each.brief_values(graph) | {"audits": assessed}))
        return sections
