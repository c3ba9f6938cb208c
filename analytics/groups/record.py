"""The records of accounts, posts and groups of accounts, which several findings share."""

from dataclasses import KW_ONLY, dataclass, field

from cypher.serialise import optional
from cypher.wording import counted, share

Mix = dict[str, dict[str, int]]  # the number of accounts, by task and class


@dataclass(frozen=True)
class Account:
    id: str
    screen_name: str | None
    _: KW_ONLY
    display_name: str | None = optional()  # of an account without a handle, such as a Telegram channel

    def __str__(self) -> str:
        """Anyone can choose any display name, so a name is never shown as if it were a handle."""
        return f"@{self.screen_name}" if self.screen_name else (self.display_name or "").lstrip("@＠ ") or self.id


@dataclass(frozen=True)
class Target(Account):
    members: int  # of the group who replied to this account or retweeted it


@dataclass(frozen=True)
class Absence:
    """The busy accounts that have no posts from the time of a "first" post, though they do from other times."""

    accounts: int
    share: float  # of all collected posts, that they wrote
    involved: int  # those of them that later took part in what the post began

    def __str__(self) -> str:
        later = f" {self.involved:,} of them took part later." if self.involved else ""
        return (
            f"The collection has nothing from that time by {counted(self.accounts, 'busy account')} "
            f"({share(self.share, 1)} of its posts), which may have been collected for only part of the period.{later}"
        )


@dataclass(frozen=True)
class QuotedPost:
    id: str
    text: str | None
    account: str | None
    screen_name: str | None


@dataclass(frozen=True)
class SharedPost(QuotedPost):
    shared_by: int


@dataclass(frozen=True, kw_only=True)
class Group:
    """The profile of a cluster or ring. Labels and predictions change separately, so `with_mix` adds them."""

    size: int
    activity: dict[str, int]  # posts by day
    terms: list[str]
    hashtags: list[str]
    domains: list[str]
    central: list[Account]
    shared_posts: list[SharedPost]
    phrases: list[str] = field(default_factory=list)
    bio_words: list[str] = field(default_factory=list)
    typical_posts: list[QuotedPost] = field(default_factory=list)
    labels: Mix = field(default_factory=dict)
    predictions: Mix = field(default_factory=dict)

    @property
    def marks(self) -> list[str]:
        """A few of the hashtags, phrases and words that set it apart."""
        return list(dict.fromkeys([*(f"#{tag}" for tag in self.hashtags[:3]), *self.phrases, *self.terms]))[:4]
