"""The records of groups of accounts, and of clusters."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self

from cypher.results.records import Result, Settings

Mix = dict[str, dict[str, int]]  # by task and class, how many accounts


@dataclass(frozen=True)
class Account:
    id: str
    screen_name: str | None

    def __str__(self) -> str:
        return f"@{self.screen_name}" if self.screen_name else self.id


@dataclass(frozen=True)
class Target(Account):
    members: int  # who answered or retweeted it


@dataclass(frozen=True)
class Post:
    id: str
    text: str | None
    account: str | None
    screen_name: str | None


@dataclass(frozen=True)
class SharedPost(Post):
    shared_by: int


@dataclass(frozen=True, kw_only=True)
class Group:
    """The profile of a cluster or ring. Labels and predictions change without it, so `groups.with_mix` adds them."""

    size: int
    activity: dict[str, int]  # posts by day
    terms: list[str]
    hashtags: list[str]
    domains: list[str]
    central: list[Account]
    shared_posts: list[SharedPost]
    phrases: list[str] = field(default_factory=list)
    bio_words: list[str] = field(default_factory=list)
    typical_posts: list[Post] = field(default_factory=list)
    labels: Mix = field(default_factory=dict)
    predictions: Mix = field(default_factory=dict)


@dataclass(frozen=True)
class Cluster(Group):
    cluster: int
    name: str | None = None  # the user's, which changes without the result, so `clusters.current` adds it
    gathers: int = 0  # if it is no cluster but all the tiny ones together, their number
    answered: list[Target] = field(default_factory=list)  # replied to, quoted or mentioned
    retweeted: list[Target] = field(default_factory=list)

    @property
    def title(self) -> str:
        name = self.name or (self.gathers and f"{self.gathers:,} small group{'s' * (self.gathers > 1)}, gathered")
        return f"Cluster {self.cluster}: {name}" if name else f"Cluster {self.cluster}"


class Verdict(StrEnum):
    """Whether the accounts fall into groups. No verdict says that the groups oppose each other."""

    CLEAR = "clear"
    WEAK = "weak"
    NONE = "none"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class HeldOut:
    """How well groups that were found in some of the ties predicted the other ties."""

    accounts: int  # that had two ties or more in the test
    ties: int  # that were held out, and whose ends both had a group
    inside: float  # the share of those that lay inside a group
    expected: float  # the share that chance would give
    z: float

    @property
    def lead(self) -> float:
        return self.inside - self.expected


@dataclass(frozen=True)
class Strength:
    modularity: float  # of the clusters
    verdict: Verdict = Verdict.UNKNOWN
    held_out: HeldOut | None = None

    def __post_init__(self) -> None:
        if not self.held_out:  # stored by a release whose verdict came from another test, which was unreliable
            object.__setattr__(self, "verdict", Verdict.UNKNOWN)

    @property
    def words(self) -> str:
        if not self.held_out:
            return "Whether the groups are real is unknown. Find the clusters again to test that."
        return {
            Verdict.CLEAR: "The accounts fall into clear groups.",
            Verdict.WEAK: "The accounts fall into loose groups, with many ties between them.",
            Verdict.NONE: "The ties show no more grouping than chance would give, so the clusters may be arbitrary.",
            Verdict.UNKNOWN: "There are too few ties to tell whether the groups are real.",
        }[self.verdict]

    @property
    def evidence(self) -> str:
        if not (test := self.held_out) or self.verdict == Verdict.UNKNOWN:
            return ""
        return (
            f"As a test, some ties were hidden and the accounts were grouped by the rest. Of {test.ties:,} hidden "
            f"ties, {test.inside:.0%} lay inside a group, where chance would give {test.expected:.0%}. "
            "One real group may be split over several clusters."
        )


@dataclass(frozen=True, kw_only=True)
class ClusterSettings(Settings):
    relations: list[str]
    resolution: float
    seed: int


@dataclass(frozen=True)
class Clusters(Result):
    KIND = "clusters"
    READ_BY = r"\bcluster\b|map_[xy]"
    QUOTES_POSTS = True

    settings: ClusterSettings
    accounts: int
    isolated: int
    clusters: list[Cluster]  # largest first, and the gathered ones last
    strength: Strength | None = None
    gathered: int | None = None  # the id under which the tiny clusters are gathered

    @property
    def headline(self) -> str:
        sizes = [each.size for each in self.clusters if not each.gathers]
        found = f"{sum(sizes):,} of {self.accounts + self.isolated:,} accounts fall into {len(sizes):,} cluster"
        found += f"s, of which the largest has {max(sizes):,}." if len(sizes) > 1 else "." if sizes else "s."
        return f"{found} {self.finding}".rstrip()

    @property
    def finding(self) -> str:
        """Whether the groups are real, and of how many accounts that is known."""
        if not self.strength:
            return ""
        test = self.strength.held_out
        if test and self.strength.verdict != Verdict.UNKNOWN and 2 * test.accounts < self.accounts:
            return f"{self.strength.words} The test for that covered fewer than half of the accounts."
        return self.strength.words

    @property
    def limit(self) -> str:
        return (
            "A cluster's accounts deal with the same people and things, which does not show that they agree, "
            "or that clusters oppose each other."
        )

    @property
    def map_key(self) -> str:
        if not self.strength:  # stored by a release that drew a disc for each cluster
            return "This map sets the clusters apart whatever their ties. Find them again for one made from the ties."
        return (
            "Accounts are placed by their ties alone, and tied ones lie close. Groups that are cut off from the "
            "rest go round the rim."
        )

    @property
    def rest(self) -> str:
        """A sentence on the accounts that the headline leaves out."""
        small = sum(each.size for each in self.clusters if each.gathers)
        gathered = f"; {small:,} more are in groups too small to describe, gathered as cluster {self.gathered}"
        alone = f"{self.isolated:,} accounts share no tie or target with another, or were only answered"
        return f"{alone}{gathered if small else ''}."

    @property
    def properties(self) -> list[str]:
        return ["cluster", "map_x", "map_y"]

    def emptied(self) -> Self:
        return replace(self, clusters=[])
