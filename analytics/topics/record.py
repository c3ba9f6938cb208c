"""The records of topics."""

import hashlib
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, Self

from analytics.finding import Point, Section, StoredFinding, Weight
from analytics.groups.record import Absence
from analytics.stories.record import NAMED, Spread, StoryPost
from cypher.period import Period
from cypher.precision import stated
from cypher.results.records import Change
from cypher.wording import counted

if TYPE_CHECKING:
    from cypher.graph import Graph

TOPICS_SHOWN = 20  # in a report
MAIN_TOPICS = 5  # on its first page
MIN_LIKENESS = 0.6  # the cosine at which two signatures are of the same topic
AT_EDGE = "The topic starts just after collecting began or resumed, so it may be older."

# The weights of a topic's main terms, by short hashes of the terms. It has length 1, and holds no text.
Signature = dict[str, float]


@dataclass(frozen=True)
class FirstReport(StoryPost):
    """An account's first own post that is clearly about a topic."""

    place: int = 1  # the same for posts whose times can't be told apart
    tied: int = 1  # the number of accounts in that place
    precision: int = 1  # of its time, in seconds

    @property
    def when(self) -> str:
        return stated(self.time, self.precision) if self.time else super().when

    @property
    def placed(self) -> str:
        return f"{self.place} (tied)" if self.tied > 1 else str(self.place)


@dataclass(frozen=True)
class TopicStory:
    """A story that has most of its posts in the topic."""

    id: str
    kind: str
    title: str
    accounts: int


@dataclass(frozen=True, kw_only=True)
class Topic:
    id: str  # a hash of its main terms, so it often survives new data
    rank: int
    title: str
    terms: list[str]
    accounts: int
    writers: int  # the accounts with a post in it that is no retweet
    posts: int
    retweets: int  # among the posts
    typical: list[StoryPost]
    first: list[FirstReport]  # oldest first
    earlier: int = 0  # the posts before those, which are retweets or only loosely tied to it
    at_edge: bool  # collecting had only just begun, or begun again
    absence: Absence | None = None  # the accounts that could have been earlier without being seen
    start: str | None  # None if none of its posts has a time
    last: str | None
    precision: int  # the coarsest of its posts' times, in seconds
    signature: Signature
    words: str | None = None  # the search that defines a topic of the user's own
    edit: int | None = None  # the number of the user's edit that applies to it
    renamed: bool = False
    hidden: bool = False
    merged: int = 1  # how many topics the user merged into it
    # These are not stored.
    matching_accounts: int | None = None  # those in the period, cluster or side that was asked for
    spread: Spread | None = None
    stories: list[TopicStory] = field(default_factory=list)

    @property
    def span(self) -> str:
        ends = dict.fromkeys(stated(time, self.precision) for time in (self.start, self.last) if time)
        return " to ".join(ends)

    @property
    def size(self) -> str:
        posts = f"{counted(self.accounts, 'account')} and {counted(self.posts, 'post')}"
        if not (others := self.accounts - self.writers):
            return posts
        return f"{posts}. Of the accounts, {self.writers:,} wrote about it and {others:,} only retweeted"

    @property
    def other_terms(self) -> list[str]:
        """The terms that the title does not have."""
        return [term for term in self.terms if term.casefold() not in self.title.casefold()]

    @property
    def node(self) -> dict[str, Any]:
        """Its properties in the graph."""
        return {key: getattr(self, key) for key in ("id", "rank", "title", "hidden")}

    @property
    def origin(self) -> str:
        """What the user did to it, if anything."""
        done = {
            f"Defined by the words: {self.words}": self.words,
            f"Merged from {self.merged} topics": self.merged > 1,
            "Renamed": self.renamed,
            "Hidden": self.hidden,
        }
        return ". ".join(what for what, is_so in done.items() if is_so)

    @property
    def caveat(self) -> str:
        """Why its first report here may not be where it began."""
        reasons = [AT_EDGE] if self.at_edge else []
        if self.earlier:
            earlier = counted(self.earlier, "earlier post")
            reasons.append(f"This leaves out {earlier}: retweets, or posts only loosely tied to the topic.")
        return " ".join([*reasons, str(self.absence)] if self.absence else reasons)

    @property
    def who_first(self) -> str:
        if not self.first:
            return "Who wrote about it first is unknown: its posts are retweets, undated, or only loosely tied to it."
        first = self.first[0]
        who = first.author
        if first.tied > 1:
            names = ", ".join(each.author for each in self.first[: min(first.tied, NAMED)])
            more = f" and {first.tied - NAMED:,} more" if first.tied > NAMED else ""
            who = f"one of {first.tied:,} accounts whose times can't be told apart ({names}{more})"
        return f"The first report here is by {who}, on {first.when} UTC. {self.caveat}".strip()


def digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def likeness(a: Signature, b: Signature) -> float:
    return math.fsum(weight * b.get(term, 0) for term, weight in a.items())


def closest(signature: Signature, topics: Iterable[Topic]) -> Topic | None:
    """The topic that is the same as an earlier one with this signature, if there is one."""
    found = max(topics, key=lambda topic: likeness(signature, topic.signature), default=None)
    return found if found and likeness(signature, found.signature) >= MIN_LIKENESS else None


@dataclass(frozen=True)
class Topics(StoredFinding):
    KIND = STORED_AS = "topics"
    QUESTION = "What was talked about?"
    COMMAND = ("analytics", "topics")
    NEEDS = ("posts",)
    NOT_MADE = "No topics have been looked for yet."
    READ_BY = r"\bTopic\b"
    NODES = "Topic"
    QUOTES_POSTS = True

    posts: int  # that were searched
    placed: int  # those that have a topic
    topics: list[Topic]  # by rank
    text: str | None = None  # the encoder that joined translations
    since: str | None = None
    until: str | None = None

    @property
    def shown(self) -> list[Topic]:
        return [topic for topic in self.topics if not topic.hidden]

    @property
    def main(self) -> list[Topic]:
        """The first few by rank, with the largest first."""
        return sorted(self.shown[:MAIN_TOPICS], key=lambda topic: -topic.accounts)

    @property
    def period(self) -> Period:
        return Period(self.since, self.until)

    @property
    def command(self) -> list[str]:
        return [*super().command, *(("--text", self.text) if self.text else ())]

    @property
    def headline(self) -> str:
        if not self.shown:
            if self.topics:
                return "Every topic is hidden."
            return (
                f"No topic was found among {counted(self.posts, 'post')}: too few accounts wrote about the same thing."
            )
        top, *others = self.shown[:NAMED]
        sentence = f"The main topic is “{top.title}”, with {counted(top.accounts, 'account')}."
        following = " and ".join(f"“{each.title}” ({each.accounts:,})" for each in others)
        return f"{sentence} Next {'come' if len(others) > 1 else 'comes'} {following}." if others else sentence

    @property
    def limit(self) -> str:
        return (
            f"Topics hold {self.placed:,} of the {counted(self.posts, 'post')}. Posts are grouped by their words, so a "
            "topic includes accounts that disagree, and its first post here need not be its origin."
        )

    def summary(self) -> list[str]:
        warnings = {str(each.spread.warning) for each in self.topics if each.spread and each.spread.warning}
        return [*super().summary(), *warnings]

    def emptied(self) -> Self:
        return replace(self, topics=[])

    def briefing(self) -> list[Point]:
        if not self.shown:
            return [Point(self.QUESTION, self.headline, "", self.KIND, Weight.NOTHING)]
        top, *others = self.main
        size = f"{counted(top.posts, 'post')} by {counted(top.accounts, 'account')}"
        answer = f"The {'largest of the main topics' if others else 'only topic'} was “{top.title}”, with {size}."
        limit = (
            "The main topics are specific or sudden as well as large. Counts include retweets, the authors who "
            "were retweeted, and accounts that disagree."
        )
        return [
            Point(self.QUESTION, answer, limit, self.KIND, subjects=tuple(each.title for each in self.main[:NAMED]))
        ]

    def brief_values(self, graph: "Graph") -> dict[str, Any]:
        from analytics.topics import timeline

        return {"topics": self.main, "timeline": timeline.of(graph, self, self.main)}

    def table_rows(self) -> list[dict[str, Any]]:
        keys = ("id", "rank", "title", "accounts", "writers", "posts", "retweets", "start", "last")
        return [{key: getattr(each, key) for key in keys} | {"terms": ", ".join(each.terms)} for each in self.topics]

    @classmethod
    def make(cls, graph: "Graph", earlier: "Topics | None" = None) -> "Topics":
        from analytics.topics.method import make_topics

        return make_topics(graph, earlier.own_period, earlier.scope, earlier.text) if earlier else make_topics(graph)

    def remake(self, graph: "Graph") -> Change:
        later = self.make(graph, self).topics
        new = [each.id for each in later if not closest(each.signature, self.topics)]
        return Change(self, new=new, gone=[each.id for each in self.topics if not closest(each.signature, later)])

    @classmethod
    def erase_notes(cls, db: Connection, names_erased_account: Callable[[str], bool]) -> None:
        from analytics.topics import edits

        edits.erase(db, names_erased_account)

    @classmethod
    def sections(cls, graph: "Graph") -> list[Section]:
        from analytics.topics.reading import listed_topics

        return [Section(cls, listed_topics(graph, limit=TOPICS_SHOWN))]
