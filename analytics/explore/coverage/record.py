"""The record of what a collection covers, and of which questions it can answer. It names no account."""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from analytics.finding import Finding, Point
from cypher.period import DAY, HOUR, MINUTE, Period, duration, iso
from cypher.precision import precision_of
from cypher.results.records import Result
from cypher.wording import counted, share

if TYPE_CHECKING:
    from cypher.graph import Graph

# The lengths that a bar may have, in seconds.
STEPS = {MINUTE: "minute", 10 * MINUTE: "10 minutes", HOUR: "hour", DAY: "day", 7 * DAY: "week", 365 * DAY: "year"}

WITHOUT_POSTS = "known only from a profile, edges, features or adverts"


def _day(time: str) -> str:
    return f"{datetime.fromisoformat(time):%d %B %Y}".lstrip("0")


@dataclass(frozen=True)
class Slice:
    """Time without a break in the posts. `first` and `last` are the minutes, or dates, of its first and last post."""

    first: str
    last: str
    seconds: int
    posts: int

    @property
    def length(self) -> str:
        return duration(self.seconds)

    @property
    def has_only_dates(self) -> bool:
        return precision_of([self.first, self.last, self.seconds]) == DAY

    @property
    def when(self) -> str:
        if self.has_only_dates:
            return " to ".join(dict.fromkeys([_day(self.first), _day(self.last)]))
        if self.first[:10] == self.last[:10]:
            return f"{_day(self.first)}, {self.first[11:16]} to {self.last[11:16]}"
        if self.seconds < 3 * DAY:
            return f"{_day(self.first)}, {self.first[11:16]} to {_day(self.last)}, {self.last[11:16]}"
        return f"{_day(self.first)} to {_day(self.last)}"


@dataclass(frozen=True)
class Bars:
    """The posts in each `step` seconds from `start`."""

    start: str
    step: int
    posts: list[int]

    @property
    def unit(self) -> str:
        return STEPS[self.step]

    @property
    def labels(self) -> list[str]:
        start, end = int(datetime.fromisoformat(self.start).timestamp()), 16 if self.step < DAY else 10
        return [iso(start + at * self.step)[:end].replace("T", " ") for at in range(len(self.posts))]


@dataclass(frozen=True)
class Band:
    """The accounts whose number of posts lies in a range, which `name` gives, such as `5 to 9`."""

    name: str
    accounts: int
    posts: int


@dataclass(frozen=True)
class Answerability:
    """Whether the collection can answer one question."""

    topic: str  # stories, amplifiers, signs, rings or sides
    question: str
    verdict: str  # yes, partly or no
    why: str


@dataclass(frozen=True)
class Coverage(Finding, Result):
    """The coverage of the collected posts in `period`, without adverts. `accounts` counts their authors."""

    KIND = STORED_AS = "coverage"
    QUESTION = "What was collected?"
    IS_DERIVED = QUOTES_POSTS = True

    period: Period
    posts: int
    accounts: int
    undated: int
    strays: int  # dated posts that lie far from all slices
    seconds: int  # in all slices
    slices: list[Slice]
    bars: list[Bars]  # one for each slice, or one for all where there are many
    posts_per_account: list[Band]
    answers: list[Answerability]
    all_accounts: int | None = None  # the authors and the collected accounts without posts, as signs and clusters count
    adverts: int = 0

    @property
    def time_covered(self) -> str:
        if not self.slices:
            return "no known time"
        if len(self.slices) == 1:
            return f"{duration(self.seconds)} without a break ({self.slices[0].when}, UTC)"
        first, last = _day(self.slices[0].first), _day(self.slices[-1].last)
        days = f"on {first}" if first == last else f"between {first} and {last}"
        return f"{duration(self.seconds)} in all, in {len(self.slices):,} separate slices {days}"

    @property
    def dates(self) -> str:
        """From the first day to the last, such as "1 to 14 March 2024". Empty if no post has a time."""
        if not self.slices:
            return ""
        first, last = (_day(time).split() for time in (self.slices[0].first, self.slices[-1].last))
        differing = [at for at in range(len(last)) if first[at] != last[at]]
        return " ".join([*first[: differing[-1] + 1], "to", *last] if differing else last)

    @property
    def bulk(self) -> str:
        """A sentence on where most posts lie, if that is a small part of an unbroken time."""
        if len(self.slices) != 1 or self.bars[0].step < DAY:
            return ""
        (bars,) = self.bars
        upto = list(accumulate(bars.posts))
        windows = [[bisect_left(upto, upto[-1] * tenths / 10) for tenths in (low, low + 8)] for low in (0, 1, 2)]
        first, last = min(windows, key=lambda ends: ends[1] - ends[0])
        if 3 * (last + 1 - first) > len(upto):
            return ""
        start = int(datetime.fromisoformat(bars.start).timestamp())
        end = min(iso(start + (last + 1) * bars.step - 1), self.slices[0].last)
        return f"At least 80% of the dated posts are from {_day(iso(start + first * bars.step))} to {_day(end)}."

    @property
    def headline(self) -> str:
        whole = "the chosen part of the collection" if self.scope else "the collection"
        subject = f"From {self.period}, {whole}" if self.period else whole.capitalize()
        if not self.posts:
            known = f" It knows {counted(self.all_accounts or 0, 'account')} from profiles, edges or features."
            return f"{subject} has no posts.{known if self.all_accounts and not self.period else ''}"
        once = share(self.posts_per_account[0].accounts, self.accounts)
        sentences = [
            f"{subject} has {counted(self.posts, 'post')} by {counted(self.accounts, 'account')}, and covers "
            f"{self.time_covered}. Of the accounts, {once} posted only once."
        ]
        if self.adverts:
            sentences.append(f"That leaves out {counted(self.adverts, 'advert')}.")
        if self.all_accounts and (others := self.all_accounts - self.accounts):
            sentences.append(
                f"Signs and clusters count {self.all_accounts:,} accounts, with {others:,} {WITHOUT_POSTS}."
            )
        return " ".join(sentences)

    @property
    def limit(self) -> str:
        if len(self.slices) > 1:
            return "Nothing is known of the time between the slices, so a story may have begun or peaked unseen."
        return "The collection holds only what was searched for. It is not a random sample of the platform."

    @property
    def left_out(self) -> str:
        """A sentence on the posts that lie in no slice, if there are any."""
        counts = {"without a time": self.undated, "far from all the others in time": self.strays}
        parts = [f"{counted(count, 'post')} {why}" for why, count in counts.items() if count]
        return f"The time covered leaves out {' and '.join(parts)}." if parts else ""

    @property
    def command(self) -> list[str]:
        return ["analytics", "coverage"]

    def briefing(self) -> list[Point]:
        """The first page says what was collected under its title."""
        return []

    def table_rows(self) -> list[dict[str, Any]]:
        return [vars(each) for each in self.answers]

    def as_json(self) -> dict[str, Any]:
        return {"headline": self.headline, "limit": self.limit} | self.content()

    @classmethod
    def current(cls, graph: "Graph") -> list["Coverage"]:
        from analytics.explore.coverage.method import make_coverage

        return [make_coverage(graph)]
