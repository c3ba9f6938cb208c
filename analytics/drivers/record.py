"""The records of drivers, and their sentences."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from analytics.finding import Finding, Point, Section, Weight, are_settled
from analytics.groups.record import Account
from cypher.errors import FlocklensError, Option
from cypher.period import Period
from cypher.results.records import Result
from cypher.wording import counted, share

if TYPE_CHECKING:
    from cypher.graph import Graph

NAMED = 3  # drivers in a sentence
MIN_REACH = 2  # one reaction is no reach


@dataclass(frozen=True)
class TopPost:
    id: str
    text: str | None  # None if it was not collected
    reach: int


@dataclass(frozen=True, kw_only=True)
class Driver(Account):
    """An author. Each account that reacted counts once, under the first of `retweeted`, `quoted` and `replied`."""

    retweeted: int = 0
    quoted: int = 0
    replied: int = 0
    reach: int = 0  # their sum
    inside: int | None = None  # in the list of a cluster or side: how many of those accounts belong to it
    posts: int = 0  # that another account reacted to
    top_post: TopPost | None = None
    cluster: int | None = None
    platform_counts: dict[str, int] = field(default_factory=dict)  # summed over all that it wrote here
    since: str | None = None  # the day of its first collected post, if the collection begins well before
    until: str | None = None  # the day of its last, if the collection ends well after

    @property
    def breakdown(self) -> str:
        counts = {"retweeted": self.retweeted, "quoted": self.quoted, "replied": self.replied}
        return ", ".join(f"{count:,} {did}" for did, count in counts.items() if count)

    @property
    def is_mostly_answered(self) -> bool:
        """Replies and quotes may be attacks, so such an account may be a target and not a source."""
        return 2 * self.retweeted < self.reach

    @property
    def platform_summary(self) -> str:
        return ", ".join(f"{name} {count:,}" for name, count in self.platform_counts.items())

    @property
    def span(self) -> str:
        """Says so if it has posts in only a part of the period."""
        ends = [f"{word} {day}" for word, day in (("from", self.since), ("until", self.until)) if day]
        return f"has posts here only {' '.join(ends)}" if ends else ""

    def row(self) -> dict[str, Any]:
        counts = ("reach", "retweeted", "quoted", "replied", "inside", "posts", "cluster", "since", "until")
        top = vars(self.top_post) if self.top_post else dict.fromkeys(("id", "text", "reach"))
        return (
            {"id": self.id, "account": str(self)}
            | {key: getattr(self, key) for key in counts}
            | {f"top_post_{key}": value for key, value in top.items()}
            | {f"platform_{name}": count for name, count in self.platform_counts.items()}
        )


def in_short(drivers: list[Driver]) -> str:
    """Such as "@a (12 accounts), @b (7, mostly by replies or quotes)"."""
    return ", ".join(
        f"{each} ({f'{each.reach:,}' if at else counted(each.reach, 'account')}"
        f"{', mostly by replies or quotes' if each.is_mostly_answered else ''})"
        for at, each in enumerate(drivers[:NAMED])
    )


@dataclass(frozen=True)
class GroupDrivers:
    """The drivers among the members of a cluster or side, or among the authors of a topic's posts."""

    kind: str  # cluster, side or topic
    id: str  # the cluster's number, the class, or the topic's id
    title: str
    drivers: list[Driver]
    task: str | None = None  # of a side


@dataclass(frozen=True)
class Drivers(Finding, Result):
    KIND = STORED_AS = "drivers"
    QUESTION = "Who drives it?"
    IS_DERIVED = QUOTES_POSTS = True

    period: Period
    drivers: list[Driver]  # most reach first
    groups: list[GroupDrivers]
    reacting: int  # accounts that retweeted, quoted or replied to a known author other than themselves
    reached_by_top: int  # those of them that the first NAMED drivers reached
    reactions: int  # retweets, quotes and replies that were counted, and edges from lists
    unowned: int  # that were not, since the post's author is unknown
    matched: int  # counted retweets whose original was found by its words
    is_thin: bool  # so few posts are retweets or quotes with a known author that the ranking shows little
    on_platform: list[Driver] = field(default_factory=list)  # if so, the authors with most retweets by its counts
    only: str | None = None  # the title of the group that `drivers` belong to, if they are one group's

    @property
    def share_unowned(self) -> str:
        return share(self.unowned, self.unowned + self.reactions)

    @property
    def headline(self) -> str:
        if self.only:
            found = f"the posts that reached most other accounts are by {in_short(self.drivers)}"
            return f"{self.only}: {found if self.drivers else 'who drives it is unknown'}."
        if self.drivers and not self.is_thin:
            top = self.drivers[:NAMED]
            together = "Together they reached" if len(top) > 1 else "That is"
            return (
                f"The posts that reached most other accounts are by {in_short(top)}. {together} "
                f"{share(self.reached_by_top, self.reacting)} of the {self.reacting:,} accounts that retweeted, "
                "quoted or replied to a known author."
            )
        why = "few or none of the posts are retweets or quotes"
        if self.unowned > self.reactions:
            why = f"{self.share_unowned} of the retweets, quotes and replies name no author"
        sentences = [f"Who drives it is unknown, since {why}."]
        if self.drivers:
            sentences.append(f"By the reactions that could be counted, {in_short(self.drivers)} reached most others.")
        if top := self.on_platform[:NAMED]:
            names = ", ".join(f"{each} ({each.platform_counts['retweets']:,})" for each in top)
            sentences.append(f"By the platform's own counts, the most retweeted authors of its posts are {names}.")
        return " ".join(sentences)

    @property
    def limit(self) -> str:
        sentences = [
            "Reach counts the other accounts that retweeted, quoted or replied to an author in this collection, "
            "whether they agreed or not. It does not count readers."
        ]
        if self.scope:
            sentences.append("Only the chosen accounts are ranked, but every account's reactions count.")
        if self.unowned:
            sentences.append(f"It leaves out {self.share_unowned} of the reactions, whose post has no known author.")
        if self.matched:
            sentences.append(f"For {counted(self.matched, 'retweet')}, the original was found by its words alone.")
        return " ".join(sentences)

    @property
    def command(self) -> list[str]:
        return ["analytics", "drivers"]

    def of(self, kind: str, id: object, task: str | None = None) -> list[Driver]:
        """The drivers of one cluster, side or topic. The list is empty if none is known."""
        return next((each.drivers for each in self._matching(kind, id, task)), [])

    def narrowed(self, task: str | None = None, **chosen: object) -> Self:
        """The finding for the one `cluster`, `side` or `topic` that is not None, or else the whole finding."""
        given = [(kind, id) for kind, id in chosen.items() if id is not None]
        if not given:
            return self
        if len(given) > 1:
            raise FlocklensError("Choose one cluster, side or topic, and not several.")
        ((kind, id),) = given
        found = self._matching(kind, id, task)
        if len(found) > 1:
            raise FlocklensError("Several tasks have this side. Choose one with ", Option("task"), ".")
        if not found:
            known = ", ".join([each.id for each in self.groups if each.kind == kind][:20])
            raise FlocklensError(
                f"There is no {kind} {id}. " + (f"There are: {known}." if known else "None was found.")
            )
        return replace(self, drivers=found[0].drivers, groups=[], on_platform=[], only=found[0].title)

    def _matching(self, kind: str, id: object, task: str | None) -> list[GroupDrivers]:
        return [each for each in self.groups if (each.kind, each.id) == (kind, str(id)) and task in (None, each.task)]

    def briefing(self) -> list[Point]:
        if self.drivers and not self.is_thin:
            answer = f"{self.drivers[0]} reached the most accounts: {self.drivers[0].breakdown}."
            limit = "Reach is the number of other accounts that retweeted, quoted or replied, for or against."
            return [Point(self.QUESTION, answer, limit, self.KIND)]
        if self.on_platform:
            answer = f"By the platform's own counts, the posts of {self.on_platform[0]} were passed on most."
            limit = "The counts are retweets or forwards of the collected posts. Who made them is unknown."
            return [Point(self.QUESTION, answer, limit, self.KIND)]
        answer = "Who drives it is unknown, since few posts retweet or quote a known author."
        return [Point(self.QUESTION, answer, "", self.KIND, Weight.NOTHING)]

    def brief_values(self, graph: "Graph") -> dict[str, Any]:
        from analytics.clusters.briefing import main_groups
        from analytics.clusters.record import Clusters
        from cypher.results import ledger

        found = Clusters.among(graph, filter(None, [ledger.stored(graph.project, Clusters)]))
        return {"groups": {number: group for each in found for group in main_groups(each) for number in group.numbers}}

    def table_rows(self) -> list[dict[str, Any]]:
        return [{"rank": rank} | each.row() for rank, each in enumerate(self.drivers, 1)]

    def as_json(self) -> dict[str, Any]:
        return {"headline": self.headline, "limit": self.limit} | self.content()

    @classmethod
    def current(cls, graph: "Graph") -> list["Drivers"]:
        from analytics.drivers.method import make_drivers

        return [make_drivers(graph)]

    @classmethod
    def among(cls, graph: "Graph", results: Iterable[Result]) -> list["Drivers"]:
        """A new label changes only the groups' lists. Without a cached ranking, one is made if nothing else is due."""
        from cypher.results import ledger

        if (stored := ledger.read(graph, cls)) and set(stored.changed) <= {"project"}:
            return [stored]
        return cls.current(graph) if are_settled(graph, results) else []

    @classmethod
    def sections(cls, graph: "Graph") -> list[Section]:
        return [Section(cls, each, {"in_short": in_short}) for each in cls.current(graph)]
