"""The base classes of all findings.

Every command imports the findings' records, so a record imports its method, pandas and the driver only when it is used.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

from cypher.errors import TooLittleData
from cypher.output.notebook import Tabular
from cypher.period import Period
from cypher.results.records import Change, Result
from cypher.results.scope import Scope

if TYPE_CHECKING:
    import pandas as pd

    from cypher.graph import Graph

GROUPS_SHOWN = 12  # clusters or rings in a report


class Weight(IntEnum):
    """How much an answer matters in this collection, which decides its place on the report's first page."""

    NOTHING = 0  # it joins the line of what was not found
    MINOR = 1  # it gets one line
    MAIN = 2  # it is shown in full, with the finding's brief.html
    STRIKING = 3  # the same, ahead of the others


@dataclass(frozen=True)
class Point:
    """A question on the report's first page and on the Overview, and its answer."""

    question: str
    answer: str
    limit: str  # what a reader must know before quoting the answer. It may be empty
    section: str  # the HTML id of the section that has the evidence
    weight: Weight = Weight.MAIN
    subjects: tuple[str, ...] = ()  # what the collection is about, for the line under the report's title
    scope: Scope | None = None


@dataclass(frozen=True)
class Section:
    """A finding's part of the report."""

    kind: "type[Finding]"
    finding: "Finding | None"  # None if the collection has too little data for it
    values: dict[str, Any] = field(default_factory=dict)  # further arguments of the macro `section` in its report.html
    tables: "dict[str, pd.DataFrame]" = field(default_factory=dict)  # by the names of their CSV files
    columns: dict[str, dict[str, str]] = field(default_factory=dict)  # for accounts.csv: by name, and then by account
    other_template: str | None = None  # in place of the finding's own

    @property
    def template(self) -> str:
        """The path of its Jinja template, within this package."""
        return self.other_template or self.kind.template("report.html") or "report/finding.html"


class Finding(Tabular):
    """An answer to one question about a collection."""

    KIND: ClassVar[str]  # its name, and that of its page in the dashboard
    QUESTION: ClassVar[str]
    scope: Scope | None = None  # the accounts that it is limited to

    @property
    def headline(self) -> str:
        """The answer, in a sentence or two."""
        raise NotImplementedError

    @property
    def limit(self) -> str:
        """What the answer does not show."""
        raise NotImplementedError

    @property
    def command(self) -> list[str]:
        """The command that reproduces this finding."""
        raise NotImplementedError

    @classmethod
    def current(cls, graph: "Graph") -> list[Self]:
        """The project's findings of this kind, up to date. There may be one for each task."""
        raise NotImplementedError

    @classmethod
    def sections(cls, graph: "Graph") -> list[Section]:
        return [Section(cls, each) for each in cls.current(graph)]

    @classmethod
    def among(cls, graph: "Graph", results: Iterable[Result]) -> list[Self]:
        """The findings of this kind in these stored results, for a page that may not wait for any to be made."""
        return [cast(Self, each) for each in results if isinstance(each, cls)]

    @property
    def told_as(self) -> str:
        """The kind under which the user shows it in the report, or leaves it out."""
        return self.KIND

    def briefing(self) -> list[Point]:
        """What the first page says. It uses only what `among` gives, since the Overview must be quick."""
        return [Point(self.QUESTION, self.headline, self.limit, self.KIND)]

    def brief_values(self, graph: "Graph") -> dict[str, Any]:
        """What its brief.html needs besides `result`, to draw the figure or list under the answer."""
        return {}

    def note_report(self, graph: "Graph", made: str) -> None:
        """Called when a report has been written, for a finding that says what is new since then."""

    @classmethod
    def template(cls, name: str) -> str | None:
        """The path within this package of the finding's template of that name, if it has one."""
        parts = [*cls.package().split(".")[1:], name]
        return "/".join(parts) if Path(__file__).parent.joinpath(*parts).is_file() else None

    @classmethod
    def package(cls) -> str:
        """The finding's package, which may have a command.py, a report.html and a brief.html."""
        return cls.__module__.rpartition(".")[0]

    def summary(self) -> list[str]:
        return [self.headline, *([self.scope.sentence()] if self.scope else []), self.limit]

    def __str__(self) -> str:
        return "\n".join(self.summary())


def are_settled(graph: "Graph", results: Iterable[Result]) -> bool:
    """Whether findings are stored and none is due, so that a page can quickly derive another from the cached posts."""
    findings = [each for each in results if isinstance(each, Finding)]
    return bool(findings) and not any(each.out_of_date for each in findings) and not graph.project.is_locked()


@dataclass(frozen=True, kw_only=True)
class StoredFinding(Finding, Result):
    """A finding that needs no labels and no options. The ledger stores it, and "run everything" makes it."""

    @classmethod
    def make(cls, graph: "Graph", earlier: Self | None = None) -> Self:
        """Find and store it, with the options and the `scope` of the `earlier` one if that is given."""
        raise NotImplementedError

    def joined(self, graph: "Graph") -> Self:
        """The finding with today's values of whatever is stored elsewhere, such as the labels in each cluster."""
        return self

    @property
    def period(self) -> Period:
        return Period()

    @property
    def own_period(self) -> Period | None:
        """The period that its command was given, in place of the project's."""
        return None if "period" in self.sources else self.period or None

    @property
    def command(self) -> list[str]:
        ends = vars(self.own_period or Period()).items()
        return [*self.COMMAND, *(word for end, time in ends if time for word in (f"--{end}", time))]

    def remake(self, graph: "Graph") -> Change:
        self.make(graph, self)
        return Change(self)

    @classmethod
    def latest(cls, graph: "Graph") -> Self:
        """The stored finding. It is made first if it is missing or out of date."""
        from analytics.scope import renewed
        from cypher.results import ledger

        stored = ledger.read(graph, cls)
        if stored and not stored.out_of_date:
            return stored.joined(graph)
        return cls.make(graph, stored and replace(stored, scope=renewed(graph, stored)))

    @classmethod
    def current(cls, graph: "Graph") -> list[Self]:
        try:
            return [cls.latest(graph)]
        except TooLittleData:
            return []
