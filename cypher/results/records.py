"""What every result has, and the records of the relations, summaries, studies and reports."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

from cypher.errors import FlocklensError
from cypher.period import Period
from cypher.results.coverage import Coverage

# What a result was made from: the name of each source (see `ledger.sources`), and a token of its state then.
Sources = dict[str, str]


@dataclass(frozen=True, kw_only=True)
class Result:
    KIND: ClassVar[str]  # as `analytics refresh --only` takes it
    READ_BY: ClassVar[str] = ""  # of a result that is written to the graph: a pattern of the queries that read it
    QUOTES_POSTS: ClassVar[bool] = False  # if so, it is cleared when posts are unloaded
    QUOTING_PROPERTIES: ClassVar[tuple[str, ...]] = ()  # of accounts in the graph, which are cleared with it

    sources: Sources = field(default_factory=dict)
    unfinished: bool = False  # the graph may hold only part of it
    cleared: bool = False  # it is unfinished because posts or accounts were removed from the project
    changed: tuple[str, ...] = ()  # the kinds of its sources that differ now, which `ledger.read` fills in

    @property
    def name(self) -> str:
        """What tells it from the others of its kind."""
        return ""

    @property
    def properties(self) -> list[str]:
        """Those that it gives to accounts in the graph. The first is its main value."""
        return []

    @property
    def key(self) -> str:
        return f"{self.KIND}:{self.name}" if self.name else self.KIND

    @property
    def title(self) -> str:
        return f"the {self.KIND} for {self.name}" if self.name else f"the {self.KIND}"

    @property
    def out_of_date(self) -> bool:
        return self.unfinished or bool(self.changed)

    @property
    def causes(self) -> str:
        return " and the ".join(self.changed)

    @property
    def warning(self) -> str:
        if self.cleared:
            return f"{self.title.capitalize()} are out of date, since posts or accounts were removed."
        if self.unfinished:
            return f"{self.title.capitalize()} are unfinished: a command is writing them, or was stopped."
        return f"{self.title.capitalize()} are out of date, since the {self.causes} changed."

    def emptied(self) -> Self:
        """Without what names or quotes accounts."""
        return self

    def require_finished(self) -> None:
        if self.unfinished:
            raise FlocklensError(f"{self.warning} Run `analytics refresh`.")


@dataclass(frozen=True)
class Settings:
    """The bounds on the url and hashtag relations, and the period whose tweets count."""

    max_users: int = 1000
    top_k: int = 20
    since: str | None = None
    until: str | None = None

    def __post_init__(self) -> None:
        if self.max_users < 1 or self.top_k < 0:
            raise FlocklensError("--max-users must be at least 1, and --top-k at least 0.")

    @property
    def period(self) -> Period:
        return Period(self.since, self.until)


@dataclass(frozen=True)
class LeftOut:
    """What the bounds kept out of the url or the hashtag relation."""

    popular_entities: int
    most_popular: list[str]
    accounts_cut_to_top_k: int = 0


@dataclass(frozen=True)
class ProjectionReport:
    settings: Settings
    edges: dict[str, int]
    left_out: dict[str, LeftOut]


@dataclass(frozen=True)
class Relations(Result):
    KIND = "relations"
    READ_BY = "MENTIONED|REPLIED|QUOTED|RETWEETED|CO_URL|CO_HASHTAG"

    report: ProjectionReport

    def emptied(self) -> Self:
        return replace(self, report=replace(self.report, left_out={}))


@dataclass(frozen=True)
class Counts:
    """What is loaded. A stub is a tweet that another refers to, but that no file holds."""

    users: int
    profiles: int
    tweets: int
    collected_tweets: int
    stub_tweets: int
    hashtags: int
    urls: int
    first_tweet: str | None
    last_tweet: str | None


@dataclass(frozen=True)
class Summary(Result):
    """The rows of the queries in `summary.QUERIES`."""

    KIND = "summary"

    counts: list[Counts]
    hashtags: list[dict[str, Any]]
    domains: list[dict[str, Any]]
    days: list[dict[str, Any]]
    languages: list[dict[str, Any]]
    coverage: Coverage | None = None  # `analytics` adds it when it is first wanted


@dataclass(frozen=True)
class Study(Result):
    """The ledger has it as `<study>:<task>`."""

    KIND = "study"

    folder: str


@dataclass(frozen=True)
class Report(Result):
    """The ledger has it by the place of its page."""

    KIND = "report"

    made: str
    files: list[str] = field(default_factory=list)
