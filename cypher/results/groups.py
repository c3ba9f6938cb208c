"""The records of groups of accounts, and of clusters."""

from dataclasses import dataclass, field, replace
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


@dataclass(frozen=True)
class Strength:
    """The clusters' modularity, beside the highest that the same method reached on shuffled ties."""

    modularity: float
    shuffled: float
    shuffles: int
    verdict: str = ""  # none, weak or clear

    @classmethod
    def judged(cls, modularity: float, shuffled: float, shuffles: int) -> Self:
        """Sparse ties score high even when shuffled, so the lead is measured against the room that is left above."""
        lead, room = modularity - shuffled, 1 - shuffled
        verdict = "none" if lead < max(0.02, 0.07 * room) else "weak" if lead < 0.15 * room else "clear"
        return cls(round(modularity, 3), round(shuffled, 3), shuffles, verdict)

    @property
    def words(self) -> str:
        how, meaning = {
            "none": ("hardly stronger, if at all, than", "the ties show no camps"),
            "weak": ("only a little stronger than", "read them as loose audiences, and not as camps"),
            "clear": ("clearly stronger than", "the accounts do fall into groups"),
        }[self.verdict]
        scores = f"modularity {self.modularity:.2f} against {self.shuffled:.2f}"
        return f"The clusters are {how} those found in shuffled ties ({scores}): {meaning}."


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
        return f"{found} {self.strength.words}" if self.strength else found

    @property
    def limit(self) -> str:
        return "A cluster's accounts deal with the same people and things, which does not show that they agree."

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
