"""The records of what changed among the topics, and their sentences."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from analytics.finding import Finding, Point, Weight, are_settled
from analytics.text.excerpts import excerpt
from analytics.topics.record import Signature, Topics
from cypher.period import DAY
from cypher.precision import stated
from cypher.results.records import Result
from cypher.wording import counted, listed

if TYPE_CHECKING:
    from cypher.graph import Graph

NAMED = 2  # topics of each kind in a sentence
MAX_TITLE = 50  # characters of a title in a sentence


def _percent(part: float) -> str:
    """With a decimal where it is small, as most topics' shares are."""
    return "0%" if not part else "under 0.1%" if part < 0.001 else f"{part:.1%}" if part < 0.1 else f"{part:.0%}"


@dataclass(frozen=True)
class Shift:
    """A topic's share of the compared posts, before the split and after it."""

    topic: str
    title: str
    before: float
    after: float
    accounts_before: int
    accounts_after: int

    @property
    def shares(self) -> str:
        return f"from {_percent(self.before)} to {_percent(self.after)}"

    @property
    def accounts(self) -> str:
        return f"from {self.accounts_before:,} to {self.accounts_after:,}"

    def __str__(self) -> str:
        return f"“{excerpt(self.title, MAX_TITLE)}” ({self.shares} of the posts)"


@dataclass(frozen=True)
class Comparison:
    start: str
    split: str
    last: str
    precision: int  # of those three, in seconds
    posts_before: int
    posts_after: int
    accounts: int  # whose posts are compared
    same_accounts: bool  # only the accounts that posted in both periods are compared
    partial: int  # accounts that are left out, since they may have been collected for only a part of the time
    rose: list[Shift]  # the largest change first
    fell: list[Shift]

    @property
    def when(self) -> str:
        return stated(self.split, self.precision) + ("" if self.precision == DAY else " UTC")

    @property
    def basis(self) -> str:
        start, last = (stated(time, self.precision) for time in (self.start, self.last))
        whose = " that posted in both periods" if self.same_accounts else ""
        sentence = (
            f"This compares {self.posts_before:,} posts before {self.when} with {self.posts_after:,} from then on. "
            f"They are from {start} to {last}, by {counted(self.accounts, 'account')}{whose}."
        )
        left_out = f" It leaves out {counted(self.partial, 'busy account')} with posts in only a part of that time."
        return sentence + (left_out if self.partial else "")


@dataclass(frozen=True)
class Column:
    """A period, a cluster or a side."""

    kind: str
    title: str
    accounts: int  # that posted in it
    in_topics: list[int]  # how many of them took part in each of the main topics


@dataclass(frozen=True)
class ListedTopic:
    id: str
    title: str
    accounts: int


@dataclass(frozen=True)
class News:
    report: str  # when the last report on other data was written
    topics: list[ListedTopic]

    @property
    def sentence(self) -> str:
        if not self.topics:
            return f"No topic is new since the report of {self.report}."
        names = [
            f"“{excerpt(each.title, MAX_TITLE)}” ({counted(each.accounts, 'account')})" for each in self.topics[:NAMED]
        ]
        more = [f"{len(self.topics) - NAMED:,} more"] if self.topics[NAMED:] else []
        return f"New since the report of {self.report}: {listed([*names, *more])}."


@dataclass(frozen=True)
class Reported:
    """What a report was written from. It holds no text."""

    made: str
    posts: int  # that have a time
    last: int  # the latest of their times, in seconds
    signatures: list[Signature]


@dataclass(frozen=True)
class Changes(Finding, Result):
    KIND = STORED_AS = "changes"
    QUESTION = "What changed?"
    IS_DERIVED = QUOTES_POSTS = True

    topics: list[ListedTopic] = field(default_factory=list)  # the main ones, which `columns` count
    columns: list[Column] = field(default_factory=list)
    comparison: Comparison | None = None  # None if there are too few posts on a side of the split
    news: News | None = None  # None if no report was written on other data
    reported: Reported | None = None  # what a report that is written now leaves for the next one

    @property
    def shifts(self) -> str:
        if not (found := self.comparison):
            return "What rose and fell is unknown: that takes topics, and dated posts from two periods."
        if not (found.rose or found.fell):
            return f"No topic's share of the posts clearly rose or fell from {found.when} on."
        moved = {"rose": found.rose, "fell": found.fell}
        clauses = [f"{listed(some[:NAMED])} {verb}" for verb, some in moved.items() if some]
        return f"From {found.when} on, {'; '.join(clauses)}."

    @property
    def headline(self) -> str:
        return f"{self.news.sentence} {self.shifts}" if self.news else self.shifts

    @property
    def limit(self) -> str:
        return "The shares are of what was collected, so a change in the search can look like a change in the talk."

    @property
    def command(self) -> list[str]:
        return ["analytics", "changes"]

    def breakdown(self, by_period: bool) -> list[Column]:
        return [each for each in self.columns if (each.kind == "period") == by_period]

    def briefing(self) -> list[Point]:
        has_shifts = self.comparison and (self.comparison.rose or self.comparison.fell)
        if self.news and self.news.topics:
            answer = self.headline if has_shifts else self.news.sentence
            return [Point(self.QUESTION, answer, "", self.KIND, Weight.MINOR)]
        if has_shifts:
            return [Point(self.QUESTION, self.shifts, "", self.KIND, Weight.MINOR)]
        answer = "No topic clearly rose or fell." if self.comparison else "What rose and fell is unknown."
        limit = self.comparison.basis if self.comparison and self.comparison.partial else ""
        return [Point(self.QUESTION, answer, limit, self.KIND, Weight.NOTHING)]

    def table_rows(self) -> list[dict[str, Any]]:
        added = self.news.topics if self.news else []
        new = [{"change": "new", "topic": each.id, "title": each.title} for each in added]
        shifts = {"rose": self.comparison.rose, "fell": self.comparison.fell} if self.comparison else {}
        return [{"change": change} | vars(each) for change, some in shifts.items() for each in some] + new

    def as_json(self) -> dict[str, Any]:
        content = {key: value for key, value in self.content().items() if key != "reported"}
        return {"headline": self.headline, "limit": self.limit} | content

    def note_report(self, graph: "Graph", made: str) -> None:
        from analytics.changes.news import note_report

        note_report(graph, self, made)

    @classmethod
    def current(cls, graph: "Graph") -> list["Changes"]:
        from analytics.changes.method import make_changes

        return [make_changes(graph)]

    @classmethod
    def among(cls, graph: "Graph", results: Iterable[Result]) -> list["Changes"]:
        from cypher.results import ledger

        results = list(results)
        if not any(isinstance(each, Topics) for each in results):
            return []
        if (stored := ledger.read(graph, cls)) and not stored.out_of_date:
            return [stored]
        return cls.current(graph) if are_settled(graph, results) else []
