"""The records of signs of automation."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from analytics.explore.coverage.record import WITHOUT_POSTS
from analytics.finding import Point, Section, StoredFinding, Weight
from analytics.groups.record import Account
from cypher.period import Period
from cypher.wording import counted

if TYPE_CHECKING:
    from cypher.graph import Graph

ACCOUNTS_SHOWN = 20  # in a report
STRIKING_SHARE = 0.5  # of the accounts. If so many show a sign, the report leads with that


class SignWording(NamedTuple):
    title: str
    innocent: str  # an explanation other than automation
    needs: str  # what an account needs in order to be checked


# By the names in `User.signs`.
SIGNS = {
    "declared": SignWording(
        "Declares itself a bot",
        "Bots that say what they are include alerts, archives and art, and the owner sets the flag.",
        "a profile from a platform that has such a flag",
    ),
    "feed": SignWording(
        "A feed service",
        "Publishers, blogs and people have their own new articles announced this way.",
        "a post that names its client",
    ),
    "repeats": SignWording(
        "Repeated text",
        "People paste one message to many others, and shops repeat their adverts.",
        "5 posts in its own words",
    ),
    "template": SignWording(
        "Templated text",
        "Share buttons, sign-offs and running series give the same words.",
        "10 posts in its own words",
    ),
    "no_rest": SignWording(
        "No hours of rest",
        "Shared accounts, scheduled posts, shift work and travel fill the clock too.",
        "posts in 12 different half hours, the first and last at least a day apart",
    ),
    "even_gaps": SignWording(
        "Even gaps",
        "Newsrooms and campaigns queue posts that people wrote.",
        "12 posts at different times, known to 15 minutes or better",
    ),
    "on_the_minute": SignWording(
        "On the minute",
        "Scheduling tools send posts that people wrote at round times.",
        "10 posts at different times, known to the second",
    ),
    "same_second": SignWording(
        "Several posts in one second",
        "A thread goes out all at once, and some files don't mark its posts as replies.",
        "10 posts in its own words that are no replies, with times in seconds",
    ),
    "rate": SignWording(
        "Extreme rate",
        "Live coverage, help desks and devoted people post this much too.",
        "5 posts with times known to 15 minutes or better, or a dated profile with a count of posts",
    ),
    "rare_client": SignWording(
        "A client that few use",
        "Publishers have their own tools, and some people like unusual apps.",
        "5 posts that name their client, in a collection where 200 accounts' posts do",
    ),
    "batch": SignWording(
        "Made in a batch",
        "Organisations open accounts together, and news brings waves of new users.",
        "the date on which it was made, in a collection where 200 accounts have one",
    ),
}


@dataclass(frozen=True)
class Sign:
    sign: str
    fact: str
    posts: list[str]  # the ids of a few that show it

    @property
    def wording(self) -> SignWording:
        return SIGNS[self.sign]


@dataclass(frozen=True)
class MarkedAccount(Account):
    posts: int
    signs: list[Sign]
    cluster: int | None = None

    @property
    def examples(self) -> list[str]:
        """The first post of each sign, once."""
        return list(dict.fromkeys(post for sign in self.signs for post in sign.posts[:1]))


@dataclass(frozen=True)
class SignTotal:
    sign: str
    judged: int  # accounts that had enough data to be checked
    accounts: int

    @property
    def wording(self) -> SignWording:
        return SIGNS[self.sign]


@dataclass(frozen=True)
class MarkedCluster:
    cluster: int
    size: int
    marked: int
    signs: dict[str, int]  # how many accounts show each, commonest first

    @property
    def which(self) -> str:
        return ", ".join(f"{SIGNS[name].title.lower()} ({count:,})" for name, count in self.signs.items())


@dataclass(frozen=True)
class Signs(StoredFinding):
    """The ledger holds the totals. `joined` adds the accounts and clusters from the graph."""

    KIND = STORED_AS = "signs"
    QUESTION = "Who looks automated?"
    COMMAND = ("analytics", "signs")
    NEEDS = ("posts",)
    NOT_MADE = "No signs of automation have been looked for yet."
    PROPERTIES = ("signs", "sign_evidence")
    READ_BY = r"\bsigns\b|sign_evidence"
    QUOTES_POSTS = True

    since: str | None = None
    until: str | None = None
    collected: int = 0  # accounts
    posting: int | None = None  # the collected accounts that have a post
    active: int = 0  # the collected accounts that have enough posts to be checked
    marked: int = 0
    totals: list[SignTotal] = field(default_factory=list)
    accounts: list[MarkedAccount] = field(default_factory=list)  # ranked
    clusters: list[MarkedCluster] = field(default_factory=list)  # ranked

    @property
    def headline(self) -> str:
        if not any(total.judged for total in self.totals):
            return "The collection holds too little of each account to look for signs of automation."
        if not self.marked:
            return f"None of the {self.collected:,} accounts shows a sign of automation."
        most = max(self.totals, key=lambda total: total.accounts)
        return (
            f"{self.marked:,} of the {self.collected:,} accounts {'shows' if self.marked == 1 else 'show'} a sign of "
            f"automation. The commonest is “{most.wording.title.lower()}”, with {most.accounts:,}."
        )

    @property
    def limit(self) -> str:
        sentences = ["A sign is no proof of automation, and an account without signs may still be automated."]
        if self.posting is not None and (others := self.collected - self.posting):
            sentences.append(f"The total includes {counted(others, 'account')} {WITHOUT_POSTS}.")
        subject = "Only " + counted(self.active, "account") if self.active < self.collected else "All the accounts"
        return " ".join([*sentences, f"{subject} posted enough for their words and times to be checked."])

    def emptied(self) -> Self:
        return replace(self, accounts=[], clusters=[])

    @property
    def period(self) -> Period:
        return Period(self.since, self.until)

    def briefing(self) -> list[Point]:
        if not self.marked:
            return [Point(self.QUESTION, self.headline, "", self.KIND, Weight.NOTHING)]
        answer = f"{counted(self.marked, 'account')} {'shows' if self.marked == 1 else 'show'} a sign of automation."
        limit = "A sign is no proof: newsrooms and offices schedule posts too."
        if 2 * self.active < self.collected:
            limit += f" Only {counted(self.active, 'account')} posted enough for a check of words and times."
        weight = Weight.STRIKING if self.marked >= STRIKING_SHARE * self.collected else Weight.MAIN
        return [Point(self.QUESTION, answer, limit, self.KIND, weight)]

    def brief_values(self, graph: "Graph") -> dict[str, Any]:
        """One sign is too little to name an account on the first page."""
        return {"examples": [each for each in self.joined(graph).accounts[:2] if len(each.signs) > 1]}

    def table_rows(self) -> list[dict[str, Any]]:
        return [
            {"id": each.id, "screen_name": each.screen_name, "posts": each.posts, "cluster": each.cluster}
            | {"sign": sign.sign, "fact": sign.fact, "examples": sign.posts}
            for each in self.accounts
            for sign in each.signs
        ]

    @classmethod
    def make(cls, graph: "Graph", earlier: "Signs | None" = None) -> "Signs":
        from analytics.signs.method import make_signs

        return make_signs(graph, earlier.own_period, earlier.scope) if earlier else make_signs(graph)

    def joined(self, graph: "Graph") -> Self:
        from analytics.clusters.membership import cluster_of
        from analytics.signs.ranking import marked_accounts, ranked_clusters

        marked = marked_accounts(graph)
        return replace(self, accounts=marked, clusters=ranked_clusters(marked, Counter(cluster_of(graph).values())))

    @classmethod
    def sections(cls, graph: "Graph") -> list[Section]:
        from cypher.graph import accounts

        result = cls.latest(graph)
        posts = accounts.texts(graph, [post for each in result.accounts[:ACCOUNTS_SHOWN] for post in each.examples])
        names = {each.id: " ".join(sign.sign for sign in each.signs) for each in result.accounts}
        return [Section(cls, result, {"posts": posts, "shown": ACCOUNTS_SHOWN}, columns={"signs": names})]
