"""The records of stories: the posts, wordings, links, hashtags and phrases that spread."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from analytics.finding import Point, Section, StoredFinding, Weight
from analytics.groups.record import Account
from cypher.errors import REFRESH, Message
from cypher.precision import stated
from cypher.results.records import Change
from cypher.serialise import optional
from cypher.wording import counted

if TYPE_CHECKING:
    from cypher.graph import Graph

# From the most specific kind to the least.
STORY_KINDS = ("post", "wording", "link", "item", "hashtag", "phrase")
# For each kind, the words for `Uptake.wrote` and `Uptake.retweeted`.
_UPTAKE_WORDS = {
    "post": ("wrote it", "retweeted it"),
    "wording": ("wrote it or a near copy", "retweeted their posts"),
    **dict.fromkeys(("link", "item"), ("posted it", "retweeted a post with it")),
    **dict.fromkeys(("hashtag", "phrase"), ("wrote it in this burst", "retweeted their posts")),
}
STORIES_SHOWN = 20  # in a report
NAMED = 3  # of the accounts that tie for a story's first post, in a sentence


@dataclass(frozen=True)
class Part:
    """A part of a story. A post is named by its id, and a wording by its first post's."""

    kind: str
    name: str
    accounts: int


@dataclass(frozen=True)
class StoryPost:
    post: str
    account: str | None
    screen_name: str | None
    time: str | None
    text: str | None
    kind: str | None = None  # retweet, reply or quote
    display_name: str | None = optional()  # of an author without a handle

    @property
    def author(self) -> str:
        return str(Account(self.account or "an unknown account", self.screen_name, display_name=self.display_name))

    @property
    def when(self) -> str:
        return stated(self.time) if self.time else "an unknown date"


@dataclass(frozen=True)
class FirstPost(StoryPost):
    """The first post in the collection with what a story's title quotes, or one of those that tie for it."""

    at_edge: bool = False  # collecting had only just begun, or begun again
    caveat: str | None = None  # why the story may have started elsewhere
    precision: int | None = None  # of its time, in seconds
    accounts: int = 1  # whose posts may be the first, since their times can't be told apart
    tied: list[StoryPost] = field(default_factory=list)  # some of the other accounts' posts
    earlier: list[StoryPost] = field(default_factory=list)  # the oldest of the earlier posts that `caveat` counts

    @property
    def when(self) -> str:
        return stated(self.time, self.precision) if self.time else super().when

    @property
    def who(self) -> str:
        """The author, or a count where several accounts tie."""
        return self.author if self.accounts == 1 else f"one of {self.accounts:,} accounts"

    @property
    def who_in_full(self) -> str:
        if self.accounts == 1:
            return self.author
        names = [post.author for post in (self, *self.tied)][:NAMED]
        more = f" and {self.accounts - NAMED:,} more" if self.accounts > NAMED else ""
        return f"{self.who} ({', '.join(names)}{more})"


@dataclass(frozen=True)
class Uptake:
    """How a story's accounts took up what its title quotes. Each counts once, under the first of these that fits."""

    wrote: int
    retweeted: int
    answered: int  # replied to the post, or quoted it
    related: int  # have only another of the story's parts


@dataclass(frozen=True)
class Amplifier(Account):
    posts: int
    drew: int  # the other accounts that retweeted, quoted or replied to those posts
    followers: int | None


@dataclass(frozen=True)
class Reached:
    """A cluster, side or ring in a story or topic."""

    name: int | str
    accounts: int
    first: str | None  # None if its posts have no time

    @property
    def when(self) -> str:
        return stated(self.first) if self.first else "an unknown date"


@dataclass(frozen=True)
class Spread:
    """Where a story or topic went. This depends on other results, so it is worked out whenever one is read."""

    start: str | None  # the time of its oldest post; None if no post has one
    timeline: list[int]  # posts in each `step`, from `start` on
    step: int  # seconds
    clusters: list[Reached]  # most accounts first
    sides: dict[str, list[Reached]]  # by task
    from_rings: float | None  # the share of its posts; None if rings have not been looked for
    from_signs: float | None
    out_of_date: list[str] = field(default_factory=list)  # the titles of those results, such as "the clusters"
    rings: list[Reached] = field(default_factory=list)

    @property
    def warning(self) -> Message | None:
        cause = f"Where the posts spread is worked out from out-of-date results: {', '.join(self.out_of_date)}."
        return Message((cause,), REFRESH) if self.out_of_date else None


@dataclass(frozen=True, kw_only=True)
class Story:
    id: str  # a hash of the leading part, so it usually survives new data
    rank: int
    kind: str
    title: str
    accounts: int
    posts: int
    retweets: int  # among the posts
    first: FirstPost
    last: str
    parts: list[Part]  # the leading one first
    amplifiers: list[Amplifier]
    platform_counts: dict[str, int] = field(default_factory=dict)
    uptake: Uptake | None = None  # a record of format 2 has none
    precision: int = 1  # the coarsest of its posts' times, in seconds
    # These are not stored.
    matching_accounts: int | None = None  # those in the period, cluster or side that was asked for
    spread: Spread | None = None

    @property
    def span(self) -> str:
        start = (self.spread.start if self.spread else self.first.time) or self.last
        return f"{stated(start, self.precision)} to {stated(self.last, self.precision)}"

    @property
    def wrote(self) -> int | None:
        return self.uptake.wrote if self.uptake else None

    @property
    def breakdown(self) -> str:
        """What the story's accounts did, in counts that add up to `accounts`."""
        if not self.uptake:
            return ""
        wrote, retweeted = _UPTAKE_WORDS[self.kind]
        counts = {
            wrote: self.uptake.wrote,
            retweeted: self.uptake.retweeted,
            "replied to it or quoted it": self.uptake.answered,
            "shared only related words or links": self.uptake.related,
        }
        return ", ".join(f"{count:,} {did}" for did, count in counts.items() if count)

    @property
    def named(self) -> str:
        """The story in a sentence. A link's title is the words that came with it."""
        return f"the {'link shared as' if self.kind == 'link' else self.kind} “{self.title}”"

    @property
    def is_burst(self) -> bool:
        return self.kind in ("hashtag", "phrase")

    @property
    def who_started(self) -> str:
        first = self.first
        answer = f"The first post with “{self.title}” here is by"
        if self.kind == "link":
            answer = f"The first post with {self.named} here is by"
        elif self.is_burst:
            answer = f"The burst of “{self.title}” begins with"
        elif self.kind == "post" and first.post == self.parts[0].name:
            return f"“{self.title}” was posted by {first.author}, on {first.when} UTC."
        elif self.kind == "post":
            answer = f"The first retweet, reply or quote of “{self.title}” here is by"
        answer += f" {first.who_in_full}, on {first.when} UTC."
        if first.earlier and (post := first.earlier[0]).time != first.time:
            answer += f" Before it comes a {post.kind or 'post'} by {post.author}, on {post.when} UTC."
        return f"This collection can't tell. {answer}" if first.caveat else answer

    @property
    def links(self) -> list[str]:
        return [part.name for part in self.parts if part.kind == "link"]

    @property
    def terms(self) -> list[str]:
        """The hashtags, phrases and items that spread with the story."""
        return [part.name for part in self.parts[1:] if part.kind in ("hashtag", "phrase", "item")]

    @property
    def platform_summary(self) -> str:
        return ", ".join(f"{name} {count:,}" for name, count in self.platform_counts.items())


@dataclass(frozen=True)
class Stories(StoredFinding):
    KIND = STORED_AS = "stories"
    QUESTION = "What is spreading?"
    COMMAND = ("analytics", "stories")
    NEEDS = ("posts", "uses")
    NOT_MADE = "No stories have been looked for yet."
    READ_BY = r"\bStory\b"
    NODES = "Story"
    QUOTES_POSTS = True

    posts: int  # that were searched
    stories: list[Story]  # most accounts first

    @property
    def out_of_date(self) -> bool:
        """Stories that were stored without their uptake may name one of several accounts as the first."""
        return super().out_of_date or not all(story.uptake for story in self.stories)

    @property
    def causes(self) -> str:
        return super().causes or "method"

    @property
    def headline(self) -> str:
        if not self.posts:
            return "No post has a time, so stories can't be found."
        if not self.stories:
            return "Nothing spread among the dated posts: no post, link or wording reached 3 accounts."
        top = self.stories[0]
        sentence = f"The largest story, with {counted(top.accounts, 'account')}, is {top.named}"
        sentence += f": {top.breakdown}." if top.uptake else "."
        if (copied := self.most_copied) and copied is not top:
            sentence += (
                f" The most copied text is “{copied.title}”: {copied.wrote:,} accounts {_UPTAKE_WORDS['wording'][0]}."
            )
        return sentence

    @property
    def most_copied(self) -> Story | None:
        wordings = [story for story in self.stories if story.kind == "wording" and story.wrote]
        return max(wordings, key=lambda story: story.wrote or 0, default=None)

    @property
    def limit(self) -> str:
        if self.scope:
            return (
                "The counts cover the chosen accounts only, and include those that disagreed. A story's first post is "
                "the first by any account in the collection, and need not be its origin."
            )
        return (
            "The counts cover this collection only, and include accounts that disagreed. "
            "A story's first post here need not be its origin."
        )

    def summary(self) -> list[str]:
        warnings = {str(each.spread.warning) for each in self.stories if each.spread and each.spread.warning}
        return [*super().summary(), *warnings]

    def emptied(self) -> Self:
        return replace(self, stories=[])

    def briefing(self) -> list[Point]:
        """Topics say what was talked about. Stories add which words were copied, or else what was shared most."""
        if not self.stories:
            return [Point(self.QUESTION, self.headline, "", self.KIND, Weight.NOTHING)]
        story = self.most_copied or self.stories[0]
        answer = f"The largest story is {story.named}, with {counted(story.accounts, 'account')}."
        if self.most_copied:
            answer = f"The most copied text is “{story.title}”: {story.wrote:,} accounts {_UPTAKE_WORDS['wording'][0]}."
        return [Point(self.QUESTION, answer, "", self.KIND, Weight.MINOR)]

    def table_rows(self) -> list[dict[str, Any]]:
        keys = ("id", "rank", "kind", "title", "accounts", "wrote", "posts", "retweets")
        return [
            {key: getattr(each, key) for key in keys}
            | {"first_by": each.first.who, "first_at": each.first.when, "caveat": each.first.caveat}
            for each in self.stories
        ]

    @classmethod
    def make(cls, graph: "Graph", earlier: "Stories | None" = None) -> "Stories":
        from analytics.stories.method import make_stories

        return make_stories(graph, earlier.scope if earlier else None)

    def remake(self, graph: "Graph") -> Change:
        earlier, later = ({story.id for story in each.stories} for each in (self, self.make(graph, self)))
        return Change(self, new=sorted(later - earlier), gone=sorted(earlier - later))

    @classmethod
    def sections(cls, graph: "Graph") -> list[Section]:
        """The first stories, and the most copied one, which the headline names."""
        from analytics.stories.method import current_stories
        from analytics.stories.reading import StoryReader

        found = current_stories(graph)
        copied = found.most_copied
        shown = [story for at, story in enumerate(found.stories) if at < STORIES_SHOWN or story is copied]
        return [Section(cls, replace(found, stories=StoryReader(graph, found).with_spread(shown)))]
