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
class SharedPost:
    id: str
    text: str | None
    account: str | None
    screen_name: str | None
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
    labels: Mix = field(default_factory=dict)
    predictions: Mix = field(default_factory=dict)


@dataclass(frozen=True)
class Cluster(Group):
    cluster: int


@dataclass(frozen=True, kw_only=True)
class ClusterSettings(Settings):
    relations: list[str]
    resolution: float
    seed: int


@dataclass(frozen=True)
class Clusters(Result):
    KIND = "clusters"
    READ_BY = r"\bcluster\b|map_[xy]"

    settings: ClusterSettings
    accounts: int
    isolated: int
    clusters: list[Cluster]  # largest first

    @property
    def properties(self) -> list[str]:
        return ["cluster", "map_x", "map_y"]

    def emptied(self) -> Self:
        return replace(self, clusters=[])
