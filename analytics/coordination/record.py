"""The records of rings and leads, and their sentences."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from analytics.coordination.roles import Hub, Order
from analytics.finding import Point, Section, StoredFinding
from analytics.groups.record import Account, Group
from analytics.text.excerpts import excerpt
from cypher.period import Period, duration
from cypher.serialise import optional
from cypher.wording import counted

if TYPE_CHECKING:
    from cypher.graph import Graph, Row

# Of rings.csv.
COLUMNS = "ring rank kinds pairs observed expected size terms hashtags domains labels predictions actions".split()
MAIN_RINGS = 3  # on the report's first page
NO_RING = "That does not rule out rarer joint action, or any that the collection missed."
COLLECT_MORE = (
    "Collect more dated posts of the same accounts, such as their timelines over several days. "
    "Two accounts must have at least three retweets, links, replies or texts in common."
)


@dataclass(frozen=True)
class KindWording:
    action: str
    innocent: str  # innocent causes of the pattern


ACTION_KINDS = {
    "retweet": KindWording("Retweeted the same post", "Shared staff, a group chat, or alerts for the same accounts"),
    "link": KindWording("Shared the same link", "One outlet's accounts, or a tool that posts the same news feed"),
    "reply": KindWording("Replied to the same post", "Friends in one conversation, or alerts for the same accounts"),
    "text": KindWording("Posted the same text", "A press release, a share button, a petition or a news feed"),
    "hashtags": KindWording("Used the same hashtags", "A public campaign, a fan event, or a tool's template"),
    "rhythm": KindWording(
        "Started posting at the same moment", "One person's or one office's logins, or one posting service"
    ),
    "overlap": KindWording(
        "Shared the same rare post or link", "One person's accounts, colleagues, or readers of one list"
    ),
}


def wording(kind: str) -> KindWording:
    """A kind that is not in ACTION_KINDS is the kind of an `Item`, such as an image's hash."""
    return ACTION_KINDS.get(kind) or KindWording(
        f"Shared the same {kind}", "One outlet's accounts, or a shared source or tool"
    )


def against_chance(observed: float, expected: float) -> str:
    """Such as "about 12 times as often". A ratio over 100 is not stated, since it rests on the test's lowest rate."""
    if observed > 100 * expected:
        return "over 100 times as often"
    return f"about {round(observed / expected, 1 if observed < 10 * expected else None):g} times as often"


def subject_of(kind: str, item: str, first_post: str, tweets: "dict[str, Row]") -> str:
    """What a joint action was about, for a reader: the words of a post in place of its id, or else the item.

    `tweets` has the item, if that is a post, and `first_post`, whose words stand in for those of a missing original.
    """
    if kind not in ("retweet", "reply", "text", "overlap") or item not in tweets:
        return item
    text = tweets[item]["text"] or (tweets.get(first_post, {}).get("text") if kind != "reply" else None)
    return f"“{excerpt(text)}”" if text else "a post that was not collected"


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
    clients: dict[str, int] = field(default_factory=dict)  # accounts by app, for the most used apps
    hours: list[int] = field(default_factory=list)  # posts by the hour of the day, in UTC

    def facts(self) -> dict[str, str]:
        """A phrase for each habit that is known, by its heading."""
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
    order: Order | None = optional()  # a ring that an earlier release stored has none
    hub: Hub | None = optional()

    @property
    def roles(self) -> list[str]:
        """Sentences on whose posts the ring passes on, and who goes first."""
        return [*([self.hub.sentence] if self.hub else []), *(self.order.sentences if self.order else [])]

    @property
    def roles_in_short(self) -> str:
        """Such as "@agency is copied". It is empty if no role is known."""
        leaders = self.order.leaders[:2] if self.order else []
        found = [f"{each} is copied" if each.is_copied else f"{each} goes first" for each in leaders]
        return "; ".join([f"they retweet {self.hub}", *found] if self.hub else found)

    @property
    def counts(self) -> str:
        """A sentence on how often the accounts acted together."""
        times = "" if self.actions is None else f" {counted(self.actions, 'time')},"
        return f"They acted together{times} {against_chance(self.observed, self.expected)} as chance would give."


@dataclass(frozen=True)
class Lead:
    """Bursts or pairs of the same accounts, which are worth a look but did not pass the test."""

    type: str  # burst, or near miss
    kind: str
    size: int
    accounts: list[Account]  # the first few
    what: str
    why: str  # why it is not a finding
    item: str | None = None
    posts: list[str] = field(default_factory=list)  # of a burst: the posts of `accounts`
    subject: str | None = None  # `item` for a reader
    parts: int = 1  # how many bursts and pairs it joins. `type`, `kind`, `item` and `posts` are the strongest one's
    hub: Hub | None = optional()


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
        """The one window that the user asked for, if any."""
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
    NEEDS = ("posts", "uses")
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
    rings: list[Ring]  # by rank
    leads: list[Lead] = field(default_factory=list)
    originals: int | None = None  # how many of `posts` were not collected, but came with a post that refers to them
    tested_windows: list[int] = field(default_factory=list)
    too_coarse: int = 0  # posts whose times were too coarse for the tests of timing
    verdict: str | None = optional()  # only in a record that was stored with this sentence in place of the two above

    @property
    def headline(self) -> str:
        if not self.tested_kinds:
            return "Coordination can't be tested on this data."
        if not self.rings:
            return "No pair of accounts acted together more often than chance explains."
        sizes = [ring.size for ring in self.rings]
        rings = "one ring" if len(sizes) == 1 else f"{len(sizes):,} rings, of which the largest has {max(sizes):,}"
        return f"{sum(sizes):,} accounts acted together more often than chance explains, in {rings}."

    def conclusion(self, count: Callable[[int], str] = "{:,}".format) -> str:
        """What was found, what that means, and what could not be tested. `count` words the number of posts."""
        if self.verdict:
            return self.verdict
        found, meaning = self.headline, NO_RING if self.tested_kinds else COLLECT_MORE
        if self.rings:
            found = f"{counted(len(self.rings), 'ring')} of accounts acted together more often than chance explains."
            meaning = "That shows a pattern, not its cause: shared staff, tools or news feeds give the same pattern."
        sentences, windows = [found, meaning], self.settings.windows
        if self.too_coarse:
            sentences.append(
                f"The timing of {count(self.too_coarse)} of the posts was not tested: "
                f"a bare date or a rounded time can't show what happened within {duration(windows[0])}."
            )
        if self.tested_kinds and (untested := [kind for kind in ACTION_KINDS if kind not in self.tested_kinds]):
            sentences.append(f"There was too little data to test these kinds of action: {', '.join(untested)}.")
        too_wide = [duration(window) for window in windows if window not in self.tested_windows]
        if self.tested_kinds and too_wide and (self.tested_windows or not self.too_coarse):
            sentences.append(f"The posts span too little time for a window of {' or '.join(too_wide)}.")
        return " ".join(sentences)

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"verdict": self.conclusion()}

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
        if self.scope:
            used += ". Those are by all accounts, since chance is measured on the whole collection"
        return f"The test used {used}." + (f" It left out {left_out}." if left_out else "")

    @property
    def limit(self) -> str:
        return "A ring shows a pattern, not its cause or intent. Accounts that seldom act together are not detected."

    def emptied(self) -> Self:
        return replace(self, rings=[], leads=[])

    @property
    def period(self) -> Period:
        return self.settings.period

    @property
    def command(self) -> list[str]:
        window = self.settings.chosen_window
        return [*super().command, "--window", str(window)] if window else super().command

    def briefing(self) -> list[Point]:
        from analytics.coordination.briefing import point

        return [point(self)]

    def brief_values(self, graph: "Graph") -> dict[str, Any]:
        from analytics.coordination.briefing import what_they_did

        return {"rings": [(ring, what_they_did(ring)) for ring in self.rings[:MAIN_RINGS]]}

    def table_rows(self) -> list[dict[str, Any]]:
        return [{key: getattr(each, key) for key in (*COLUMNS, "members", "roles")} for each in self.rings]

    @classmethod
    def make(cls, graph: "Graph", earlier: "Rings | None" = None) -> "Rings":
        from analytics.coordination.method import make_rings

        if not earlier:
            return make_rings(graph)
        return make_rings(graph, earlier.settings.chosen_window, earlier.own_period, earlier.scope)

    def joined(self, graph: "Graph") -> Self:
        from analytics.groups.mix import with_mix

        return replace(self, rings=with_mix(graph, self.rings, "ring"))

    @classmethod
    def sections(cls, graph: "Graph") -> list[Section]:
        from analytics.coordination.section import section

        return [section(graph, cls.latest(graph))]
