"""The record of the clusters, and its sentences."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, Self

from analytics.explore import palette
from analytics.finding import Point, Section, StoredFinding
from analytics.groups.record import Group, Target
from cypher import relations
from cypher.errors import TooLittleData
from cypher.period import Period
from cypher.results.records import Result, Settings
from cypher.schema import RELATION_NAMES
from cypher.wording import counted, listed, share

if TYPE_CHECKING:
    from cypher.graph import Graph

STAR_LEAD = 3  # an audience retweets its star this many times as widely as anyone else
COLUMNS = ["cluster", "size", "terms", "hashtags", "domains", "labels", "predictions", "name"]  # of clusters.csv


@dataclass(frozen=True)
class Cluster(Group):
    cluster: int
    name: str | None = None  # given by the user. It is stored separately, and `Clusters.joined` adds it
    gathers: int = 0  # for the entry that gathers all the tiny clusters, how many those are
    answered: list[Target] = field(default_factory=list)  # replied to, quoted or mentioned
    retweeted: list[Target] = field(default_factory=list)
    by_words: int = 0  # members that were placed by what they post, and not by ties

    @property
    def star(self) -> Target | None:
        """The account that most members retweeted, if the cluster is little more than its audience."""
        first, others = next(iter(self.retweeted), None), self.retweeted[1:]
        if (
            first
            and 2 * first.members > self.size
            and all(STAR_LEAD * each.members <= first.members for each in others)
        ):
            return first
        return None

    @property
    def nature(self) -> str:
        """Sentences on what holds the cluster together, where that is not a web of ties."""
        sentences = []
        if star := self.star:
            sentences.append(f"This is mainly one account's audience: {star.members:,} of them retweeted {star}.")
        if self.by_words == self.size:
            sentences.append("They were grouped by what they post, and not by their ties.")
        elif self.by_words:
            sentences.append(f"{self.by_words:,} of them, with few or no ties, got here by what they post.")
        return " ".join(sentences)

    @property
    def title(self) -> str:
        name = self.name or (self.gathers and f"{counted(self.gathers, 'small group')}, gathered")
        return f"Cluster {self.cluster}: {name}" if name else f"Cluster {self.cluster}"


@dataclass(frozen=True)
class Family:
    """Clusters whose accounts retweet or follow each other, or the same accounts."""

    clusters: list[int]  # largest first
    size: int
    inside: float  # of its clusters' ties to other clusters, the share that stays in the family
    name: str | None = None  # given by the user

    @property
    def title(self) -> str:
        return self.name or f"Cluster {self.clusters[0]}'s family"

    @property
    def sentence(self) -> str:
        return (
            f"{self.title}: clusters {listed(self.clusters)} belong together, with {self.size:,} accounts. Of "
            f"their ties to other clusters by retweets and follows, {share(self.inside, 1)} stay in the family."
        )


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
    uses_all: bool = False  # no relations were chosen, so a refresh takes in any new ones
    words: bool = True  # accounts without ties may be placed by what they post


@dataclass(frozen=True)
class Clusters(StoredFinding):
    KIND = STORED_AS = "clusters"
    QUESTION = "Do the accounts fall into groups?"
    COMMAND = ("analytics", "clusters")
    NEEDS = ("relations",)
    NOT_MADE = "No clusters have been looked for yet."
    PROPERTIES = ("cluster", "map_x", "map_y", "cluster_by_words")
    TABLES = ("clusters",)
    KEEPS_IDS = True
    READ_BY = r"\bcluster(_by_words)?\b|map_[xy]"
    QUOTES_POSTS = True

    settings: ClusterSettings
    accounts: int
    isolated: int
    clusters: list[Cluster]  # largest first, and the gathered ones last
    strength: Strength | None = None
    gathered: int | None = None  # the id under which the tiny clusters are gathered
    families: list[Family] = field(default_factory=list)  # largest first

    @property
    def headline(self) -> str:
        sizes = [each.size for each in self.communities]
        total = f"{sum(sizes):,} of {self.accounts + self.isolated:,} accounts"
        largest = f", of which the largest has {max(sizes):,}" if len(sizes) > 1 else ""
        return f"{total} fall into {counted(len(sizes), 'cluster')}{largest}. {self.finding}".rstrip()

    @property
    def communities(self) -> list[Cluster]:
        """The clusters, without the one that gathers the tiny ones."""
        return [each for each in self.clusters if not each.gathers]

    @property
    def by_words(self) -> int:
        return sum(each.by_words for each in self.clusters)

    def family_of(self, cluster: int) -> Family | None:
        return next((each for each in self.families if cluster in each.clusters), None)

    @property
    def colours(self) -> dict[int, str]:
        return palette.in_order((each.cluster for each in self.communities), palette.GROUP_COLOURS)

    @property
    def finding(self) -> str:
        """A sentence on whether the groups are real, with a warning if the test covered few accounts."""
        if not self.strength:
            return ""
        test = self.strength.held_out
        if self.strength.verdict == Verdict.UNKNOWN and not {*self.settings.relations} <= {*RELATION_NAMES}:
            return "Whether the groups are real is unknown, since the test can't use ties that a query defines."
        if test and self.strength.verdict != Verdict.UNKNOWN and 2 * test.accounts < self.accounts:
            return f"{self.strength.words} The test for that covered fewer than half of the accounts."
        return self.strength.words

    @property
    def limit(self) -> str:
        return (
            "A cluster's accounts interact with the same people and things, which does not show that they agree, "
            "or that clusters oppose each other."
        )

    @property
    def map_key(self) -> str:
        if not self.strength:  # stored by a release that drew a disc for each cluster
            return "This map sets the clusters apart whatever their ties. Find them again to get a true map."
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
        worded = f" Words, and not ties, placed {counted(self.by_words, 'account')}." if self.by_words else ""
        return f"{alone}{gathered if small else ''}.{worded}"

    def emptied(self) -> Self:
        return replace(self, clusters=[], families=[])

    @property
    def period(self) -> Period:
        return self.settings.period

    @property
    def command(self) -> list[str]:
        how = self.settings
        options = ["--relations", ",".join(how.relations), "--resolution", str(how.resolution), "--seed", str(how.seed)]
        return [*super().command, *options, *([] if how.words else ["--ties-only"])]

    def briefing(self) -> list[Point]:
        from analytics.clusters.briefing import point

        return [point(self)]

    def brief_values(self, graph: "Graph") -> dict[str, Any]:
        from analytics.clusters.briefing import main_groups
        from analytics.clusters.section import drawing

        groups = main_groups(self)
        return {"groups": groups, "drawing": drawing(graph, groups)}

    def table_rows(self) -> list[dict[str, Any]]:
        keys = [*COLUMNS, "gathers", "phrases", "by_words"]
        family = {cluster: each.title for each in self.families for cluster in each.clusters}
        return [
            {key: getattr(each, key) for key in keys}
            | {"family": family.get(each.cluster), "central": list(map(str, each.central))}
            for each in self.clusters
        ]

    @classmethod
    def make(cls, graph: "Graph", earlier: "Clusters | None" = None) -> "Clusters":
        from analytics.clusters.method import make_clusters

        if not earlier:
            return make_clusters(graph)
        how = earlier.settings
        known = relations.names(graph.project)
        if not (chosen := [name for name in how.relations if name in known]):
            raise TooLittleData(f"The clusters came from {', '.join(how.relations)}, which the project no longer has.")
        options = how.resolution, how.seed, earlier.own_period, earlier.scope, how.words
        return make_clusters(graph, None if how.uses_all else chosen, *options)

    def joined(self, graph: "Graph") -> "Clusters":
        from analytics.clusters import names
        from analytics.groups.mix import with_mix

        named = names.added(graph.project, self)
        return replace(named, clusters=with_mix(graph, named.clusters, "cluster"))

    @classmethod
    def among(cls, graph: "Graph", results: Iterable[Result]) -> list["Clusters"]:
        from analytics.clusters import names

        return [names.added(graph.project, each) for each in super().among(graph, results)]

    @classmethod
    def sections(cls, graph: "Graph") -> list[Section]:
        from analytics.clusters.section import section

        return [section(graph, next(iter(cls.current(graph)), None))]

    @classmethod
    def erase_notes(cls, db: Connection, names_erased_account: Callable[[str], bool]) -> None:
        from analytics.clusters import names

        names.erase(db, names_erased_account)
