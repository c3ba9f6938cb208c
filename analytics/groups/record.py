"""The records of accounts, posts and groups of accounts, which several findings share."""

from dataclasses import dataclass, field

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
    """The profile of a cluster or ring. Labels and predictions change without it, so `with_mix` adds them."""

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
