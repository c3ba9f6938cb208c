"""The records of stories: the things that spread."""

from dataclasses import dataclass, field, replace
from typing import Self

from cypher.results.groups import Account
from cypher.results.records import Result

# The more exact a kind, the earlier.
STORY_KINDS = ("post", "wording", "link", "item", "hashtag", "phrase")


@dataclass(frozen=True)
class Part:
    """One of the things that make up a story. A post is named by its id, and a wording by its first post's."""

    kind: str
    name: str
    accounts: int


@dataclass(frozen=True)
class Post:
    post: str
    account: str | None
    screen_name: str | None
    time: str | None
    text: str | None
    kind: str | None = None  # retweet, reply or quote

    @property
    def author(self) -> str:
        return str(Account(self.account, self.screen_name)) if self.account else "an unknown account"


@dataclass(frozen=True)
class First(Post):
    """A story's first post in the collection."""

    at_edge: bool = False  # collecting had only just begun, or begun again
    caveat: str | None = None  # why the story may have started elsewhere


@dataclass(frozen=True)
class Amplifier(Account):
    posts: int
    drew: int  # retweets, quotes and replies in the story
    followers: int | None


@dataclass(frozen=True)
class Reached:
    """A cluster or a side in a story."""

    name: int | str
    accounts: int
    first: str


@dataclass(frozen=True)
class Spread:
    """Where a story went. Other results change without it, so it is worked out whenever a story is read."""

    timeline: list[int]  # posts in each `step`, from the first post on
    step: int  # seconds
    clusters: list[Reached]  # most accounts first
    sides: dict[str, list[Reached]]  # by task
    from_rings: float | None  # the share of its posts; None if rings have not been looked for
    from_signs: float | None


@dataclass(frozen=True, kw_only=True)
class Story:
    id: str  # it follows from the leading part, so it mostly outlasts new data
    rank: int
    kind: str
    title: str
    accounts: int
    posts: int
    retweets: int  # among the posts
    first: First
    last: str
    parts: list[Part]  # the leading one first
    amplifiers: list[Amplifier]
    platform_counts: dict[str, int] = field(default_factory=dict)
    # These are not stored.
    matching_accounts: int | None = None  # those in the period, cluster or side that was asked for
    spread: Spread | None = None

    @property
    def links(self) -> list[str]:
        return [part.name for part in self.parts if part.kind == "link"]

    @property
    def terms(self) -> list[str]:
        """Those that travel with it."""
        return [part.name for part in self.parts[1:] if part.kind in ("hashtag", "phrase", "item")]

    @property
    def platform_summary(self) -> str:
        return ", ".join(f"{name} {count:,}" for name, count in self.platform_counts.items())


@dataclass(frozen=True)
class Stories(Result):
    KIND = "stories"
    READ_BY = "(?!)"  # they are kept beside the graph, so no query reads them
    QUOTES_POSTS = True

    posts: int  # that were searched
    stories: list[Story]  # most accounts first

    @property
    def headline(self) -> str:
        if not self.posts:
            return "No post has a time, so what spread can't be told."
        if not self.stories:
            return f"Nothing spread among the {self.posts:,} dated posts: no post, link or wording reached 3 accounts."
        top = self.stories[0]
        sentence = f"What spread furthest was the {top.kind} “{top.title}”, among {top.accounts:,} accounts."
        copied = next((story for story in self.stories if story.kind == "wording"), top)
        if copied is not top:
            sentence += f" The leading copied text, among {copied.accounts:,}, was “{copied.title}”."
        return sentence

    @property
    def limit(self) -> str:
        return (
            "The counts are of this collection alone, include those who disagreed, "
            "and a story's first post here need not be its origin."
        )

    def emptied(self) -> Self:
        return replace(self, stories=[])
