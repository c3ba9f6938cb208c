"""The records of rings and leads, and their words."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from analytics.finding import Section, StoredFinding
from analytics.groups.record import Account, Group
from cypher.period import Period
from cypher.wording import counted

if TYPE_CHECKING:
    from cypher.graph import Graph

# Of rings.csv.
COLUMNS = "ring rank kinds pairs observed expected size terms hashtags domains labels predictions actions".split()


@dataclass(frozen=True)
class Wording:
    action: str
    innocent: str  # what else gives the pattern


ACTION_KINDS = {
    "retweet": Wording("Retweeted the same post", "Shared staff, a group chat, or alerts for the same accounts"),
    "link": Wording("Shared the same link", "One outlet's accounts, or a tool that posts the same news feed"),
    "reply": Wording("Replied to the same post", "Friends in one conversation, or alerts for the same accounts"),
    "text": Wording("Posted the same text", "A press release, a share button, a petition or a news feed"),
    "hashtags": Wording("Used the same hashtags", "A public campaign, a fan event, or a tool's template"),
    "rhythm": Wording(
        "Started posting at the same moment", "One person's or one office's logins, or one posting service"
    ),
    "overlap": Wording("Shared the same rare thing", "One person's accounts, colleagues, or readers of one list"),
}


def wording(kind: str) -> Wording:
    """Any other kind is that of an `Item`."""
    return ACTION_KINDS.get(kind) or Wording(
        f"Shared the same {kind}", "One outlet's accounts, or a shared source or tool"
    )


def by_chance(expected: float) -> str:
    return f"{expected:,.1f}" if expected >= 0.1 else "under 0.1"


@dataclass(frozen=True)
class KindTotals:
    """The sums over a ring's pairs of one kind."""

    kind: str
    window: int  # the widest
    accounts: int
    observed: int
    expected: float


@dataclass(frozen=True)
class Habits:
    created: dict[str, int] = field(default_factory=dict)  # accounts by the day on which they were made
    clients: dict[str, int] = field(default_factory=dict)  # accounts by the apps that most of them used
    hours: list[int] = field(default_factory=list)  # posts by the hour of the day, in UTC

    def facts(self) -> dict[str, str]:
        """Those that are known."""
        clients = ", ".join(f"{name} ({count:,})" for name, count in self.clients.items())
        found = {"Accounts made": self._made(), "Clients (accounts)": clients, "Hours of work": self._hours()}
        return {name: words for name, words in found.items() if words}

    def _made(self) -> str:
        if not self.created:
            return ""
        first, last, peak = min(self.created), max(self.created), max(self.created, key=self.created.__getitem__)
        dated = f"{sum(self.created.values()):,} with a date: "
        if first == last:
            return dated + first
        return f"{dated}{first} to {last}" + (f", {self.created[peak]:,} on {peak}" if self.created[peak] > 1 else "")

    def _hours(self) -> str:
        total, twice = sum(self.hours), self.hours * 2
        for length in range(1, 19 if total else 0):
            posts, start = max((sum(twice[start : start + length]), start) for start in range(24))
            if posts >= 0.9 * total:
                return f"{posts / total:.0%} of posts from {start:02}:00 to {(start + length) % 24:02}:00 UTC"
        return "Round the clock" if total else ""


@dataclass(frozen=True)
class Ring(Group):
    ring: int
    rank: int
    members: list[str]
    kinds: list[str]
    pairs: int
    observed: int  # meetings, counted pair by pair
    expected: float
    actions: int | None = None  # joint actions, as the evidence lists them
    by_kind: list[KindTotals] = field(default_factory=list)
    habits: Habits = field(default_factory=Habits)

    @property
    def counts(self) -> str:
        """The one account of how its counts relate."""
        actions = "" if self.actions is None else f"They took part in {self.actions:,} joint actions. "
        return (
            f"{actions}Counted pair by pair, and once for actions in quick succession, they met {self.observed:,} "
            f"times, where chance would give {by_chance(self.expected)}."
        )


@dataclass(frozen=True)
class Lead:
    """Something to look at that is no finding."""

    type: str  # burst, or near miss
    kind: str
    size: int
    accounts: list[Account]  # the first few
    what: str
    why: str  # it fell short
    item: str | None = None
    posts: list[str] = field(default_factory=list)  # of a burst: those accounts'


@dataclass(frozen=True)
class RingSettings:
    window: int  # the widest
    false_discovery_rate: float
    since: str | None
    until: str | None
    windows: list[int] = field(default_factory=list)

    @property
    def period(self) -> Period:
        return Period(self.since, self.until)

    @property
    def chosen_window(self) -> int | None:
        """What `--window` gave."""
        return None if len(self.windows) > 1 else self.window


@dataclass(frozen=True)
class UntestedPosts:
    adverts: int
    without_time: int


@dataclass(frozen=True)
class Rings(StoredFinding):
    KIND, STORED_AS = "rings", "coordination"
    QUESTION = "Who acts together?"
    COMMAND = ("analytics", "coordination")
    NOT_MADE = "No rings have been looked for yet."
    SOURCES = ("data", "period")
    PROPERTIES = ("ring",)
    TABLES = ("rings", "pairs", "evidence")
    KEEPS_IDS = True
    READ_BY = r"\bring\b|COORDINATED"
    QUOTES_POSTS = True

    settings: RingSettings
    posts: int
    left_out: UntestedPosts
    tested_kinds: list[str]
    pairs: int
    verdict: str
    rings: list[Ring]  # by rank
    leads: list[Lead] = field(default_factory=list)
    originals: int | None = None  # how many of `posts` were not collected, but came with a post that refers to them

    @property
    def headline(self) -> str:
        if not self.tested_kinds:
            return "Coordination can't be tested on this data."
        if not self.rings:
            return "No pair of accounts acted together more often than chance explains."
        sizes = [ring.size for ring in self.rings]
        rings = "one ring" if len(sizes) == 1 else f"{len(sizes):,} rings, of which the largest has {max(sizes):,}"
        return f"{sum(sizes):,} accounts acted together more often than chance explains, in {rings}."

    @property
    def posts_used(self) -> str:
        """Says how `posts` relates to the number of collected posts, which it can exceed."""
        used, originals = counted(self.posts, "post"), "known only from a retweet, quote or reply"
        if self.originals is None:
            used += f", including any {originals}"
        elif self.originals:
            used = f"{counted(self.posts - self.originals, 'collected post')}, and {self.originals:,} more {originals}"
        counts = {"without a time": self.left_out.without_time, "marked as adverts": self.left_out.adverts}
        left_out = " and ".join(f"{counted(count, 'post')} {why}" for why, count in counts.items() if count)
        return f"The test used {used}." + (f" It left out {left_out}." if left_out else "")

    @property
    def limit(self) -> str:
        return "A ring shows a pattern and not its cause or intent, and rare joint action goes unseen."

    def emptied(self) -> Self:
        return replace(self, rings=[], leads=[])

    @property
    def period(self) -> Period:
        return self.settings.period

    @property
    def command(self) -> list[str]:
        window = self.settings.chosen_window
        return [*super().command, "--window", str(window)] if window else super().command

    def table_rows(self) -> list[dict[str, Any]]:
        return [{key: getattr(each, key) for key in (*COLUMNS, "members")} for each in self.rings]

    @classmethod
    def make(cls, graph: "Graph", earlier: "Rings | None" = None) -> "Rings":
        from analytics.coordination.method import make_rings

        return make_rings(graph, earlier.settings.chosen_window, earlier.own_period) if earlier else make_rings(graph)

    def joined(self, graph: "Graph") -> Self:
        from analytics.groups.mix import with_mix

        return replace(self, rings=with_mix(graph, self.rings, "ring"))

    @classmethod
    def sections(cls, graph: "Graph") -> list[Section]:
        from analytics.coordination.section import section

        return [section(graph, cls.latest(graph))]
