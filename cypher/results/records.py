"""What every result has, and the records of the relations, summaries, studies and reports."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from cypher.errors import REFRESH, FlocklensError, Message, Option, Remedy
from cypher.period import Period
from cypher.results.scope import Scope
from cypher.serialise import to_json

if TYPE_CHECKING:
    from cypher.graph import Graph

# What a result was made from: the name of each source (see `ledger.sources`), and a token of its state then.
Sources = dict[str, str]
IN_LINE = ("results",)  # the NEEDS of a result that may read others, and so is not made at the same time as any


@dataclass(frozen=True, kw_only=True)
class Result:
    """Something that was made from the data, and that the ledger stores."""

    KIND: ClassVar[str]  # as `analytics refresh --only` takes it
    STORED_AS: ClassVar[str]  # its key in the state table, to which `name` is added
    COMMAND: ClassVar[tuple[str, ...]] = ()  # the command that makes it. A refresh skips results that have none.
    NOT_MADE: ClassVar[str] = ""  # the sentence for a project that has none
    SOURCES: ClassVar[tuple[str, ...]] = ("data", "period", "bounds")  # assumed for an old record that lists none
    NEEDS: ClassVar[tuple[str, ...]] = IN_LINE  # or else all that it reads: the snapshot's tables, or "relations"
    PROPERTIES: ClassVar[tuple[str, ...]] = ()  # the User properties that it writes. The first is its main value.
    NODES: ClassVar[str | None] = None  # the label of the nodes that it writes
    READ_BY: ClassVar[str | None] = None  # a pattern that matches the queries which read it
    KEEPS_IDS: ClassVar[bool] = False  # its first property is a group's id, which is kept when it is made again
    QUOTES_POSTS: ClassVar[bool] = False  # if so, it is cleared when posts are unloaded
    TABLES: ClassVar[tuple[str, ...]] = ()  # the names of the CSV files that it adds to a report
    IS_DERIVED: ClassVar[bool] = False  # it only describes the project, so storing it changes nothing else

    sources: Sources = field(default_factory=dict)
    scope: Scope | None = None  # the accounts that it is limited to
    unfinished: bool = False  # the graph may hold only part of it
    cleared: bool = False  # it is unfinished because posts or accounts were removed from the project
    changed: tuple[str, ...] = ()  # the kinds of source that have changed since; `ledger.read` fills this in

    @property
    def name(self) -> str:
        """The name that distinguishes this result from others of its kind, such as its task."""
        return ""

    @property
    def properties(self) -> list[str]:
        return list(self.PROPERTIES)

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
    def warning(self) -> Message:
        if self.cleared:
            problem = "out of date, since posts or accounts were removed"
        elif self.unfinished:
            problem = "unfinished: a command is writing them, or was stopped"
        else:
            problem = f"out of date, since the {self.causes} changed"
        return Message((f"{self.title.capitalize()} are {problem}.",), REFRESH)

    @property
    def scope_note(self) -> str | None:
        """For a place that shows several results."""
        return self.scope.sentence(f"{self.title.capitalize()} are") if self.scope else None

    def is_called(self, name: str | None) -> bool:
        """Whether `name` is this result's kind or key. None matches every result."""
        return name in (None, self.KIND, self.key)

    def as_json(self) -> dict[str, Any]:
        """The result as `--json` and the documented functions give it."""
        tokens = {name.partition(":")[0]: token for name, token in self.sources.items()}
        return {"revisions": {name: tokens[name] for name in ("data", "labels") if name in tokens}} | self.content()

    def content(self) -> dict[str, Any]:
        """The result's own fields and its scope, without the ledger's."""
        bookkeeping = {each.name for each in fields(Result)}
        own = {key: value for key, value in to_json(self).items() if key not in bookkeeping}
        return {"scope": self.scope.as_json()} | own if self.scope else own

    def remake(self, graph: "Graph") -> "Change":
        """Make the result again from the current data, with the same options."""
        raise NotImplementedError

    @classmethod
    def is_read_by(cls, query: str) -> bool:
        return bool(cls.READ_BY and re.search(cls.READ_BY, query))

    def is_needed_by(self, query: str) -> bool:
        """Like `is_read_by`, but also by the names that only this result knows."""
        return self.is_read_by(query)

    @classmethod
    def missing_for(cls, query: str, stored_names: Collection[str]) -> list[Message]:
        """A message for each result of this kind that `query` reads and that has not been made."""
        return [Message((cls.NOT_MADE,), Remedy(cls.COMMAND))] if cls.is_read_by(query) and not stored_names else []

    @classmethod
    def erase_notes(cls, db: Connection, names_erased_account: Callable[[str], bool]) -> None:
        """When accounts are forgotten: erase any text that users wrote on this kind of result and that names one."""

    def needs_folder(self) -> str | None:
        """A folder without which the result can't be made again."""
        return None

    def emptied(self) -> Self:
        """The result without anything that names or quotes accounts."""
        return self

    def require_finished(self) -> None:
        if self.unfinished:
            raise self.warning.as_error()


@dataclass(frozen=True, kw_only=True)
class TaskResult(Result):
    """A result that gives each account a class of a task, in its first property. Its `name` is the task."""

    task: str
    classes: list[str]

    @property
    def name(self) -> str:
        return self.task

    def renamed(self, today: Mapping[str, str]) -> Self:
        """The result with its classes' current names."""
        raise NotImplementedError


@dataclass(frozen=True)
class Change:
    """What differs in a result that was made again."""

    result: Result  # before it was made again
    new_accounts: int = 0
    changed_accounts: int = 0
    edges: dict[str, int] | None = None  # for the relations: the change in each one's number of edges
    new: list[int] | list[str] | None = None  # ids of clusters, rings or stories
    gone: list[int] | list[str] | None = None
    retrained: bool | None = None
    warnings: list[str] | None = None
    removed: Message | None = None  # why the result can't be made any more
    failed: Message | None = None  # why the result is still out of date


@dataclass(frozen=True)
class Settings:
    """The bounds on the relations of shared items, and the period whose tweets count."""

    max_users: int = 1000
    top_k: int = 20
    since: str | None = None
    until: str | None = None

    def __post_init__(self) -> None:
        if self.max_users < 1 or self.top_k < 0:
            raise FlocklensError(Option("max-users"), " must be at least 1, and ", Option("top-k"), " at least 0.")

    @property
    def period(self) -> Period:
        return Period(self.since, self.until)


@dataclass(frozen=True)
class LeftOut:
    """What the bounds kept out of a relation of shared items."""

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
    KIND, STORED_AS = "relations", "projection"
    COMMAND = ("cypher", "project")
    NEEDS = ("relations",)
    NOT_MADE = "The relations between accounts have not been built yet."
    READ_BY = "MENTIONED|REPLIED|QUOTED|RETWEETED|CO_URL|CO_HASHTAG"

    report: ProjectionReport

    def remake(self, graph: "Graph") -> Change:
        from cypher.project import state
        from cypher.projection import ensure_projected

        old = state.CHOSEN_EDGES.get(graph.project)
        return Change(self, edges={name: n - old.get(name, 0) for name, n in ensure_projected(graph).edges.items()})

    def is_needed_by(self, query: str) -> bool:
        types = "|".join(name.upper() for name in self.report.edges)
        return self.is_read_by(query) or bool(re.search(rf"[:|]\s*`?({types})\b", query))

    @classmethod
    def erase_notes(cls, db: Connection, names_erased_account: Callable[[str], bool]) -> None:
        from cypher.project import state
        from cypher.relations.query import redacted

        defined = state.DEFINITIONS.get(db).items()
        state.DEFINITIONS.put(
            db, {name: replace(each, query=redacted(each.query, names_erased_account)) for name, each in defined}
        )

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

    KIND = STORED_AS = "summary"
    IS_DERIVED = QUOTES_POSTS = True

    counts: list[Counts]
    hashtags: list[dict[str, Any]]
    domains: list[dict[str, Any]]
    days: list[dict[str, Any]]
    languages: list[dict[str, Any]]


@dataclass(frozen=True)
class Study(Result):
    """Where a study was written. Its name in the ledger is `<study>:<task>`."""

    KIND, STORED_AS = "study", "study "

    folder: str


@dataclass(frozen=True)
class Outline:
    """What the user chose and wrote for the project's report. Findings are named by their KIND."""

    title: str = ""
    introduction: str = ""
    order: list[str] = field(default_factory=list)  # the findings that it lacks come after these
    shown: dict[str, Literal["full", "line", "no"]] = field(default_factory=dict)  # the others go by their weight
    notes: dict[str, str] = field(default_factory=dict)

    def without(self, is_unwanted: Callable[[str], bool]) -> Self:
        """The same choices, without some of the texts."""
        title, introduction = ("" if is_unwanted(text) else text for text in (self.title, self.introduction))
        notes = {kind: text for kind, text in self.notes.items() if not is_unwanted(text)}
        return replace(self, title=title, introduction=introduction, notes=notes)


@dataclass(frozen=True)
class Report(Result):
    """A report that was written. Its name in the ledger is the path of its page."""

    KIND, STORED_AS = "report", "report:"
    IS_DERIVED = True

    made: str
    files: list[str] = field(default_factory=list)

    @staticmethod
    def files_beside(kinds: list[type[Result]]) -> list[str]:
        """The names of the files that go with a report's page."""
        tables = ["accounts", *(table for kind in kinds for table in kind.TABLES)]
        return [*(f"{table}.csv" for table in tables), "tables.xlsx", "network.gexf"]

    @classmethod
    def erase_notes(cls, db: Connection, names_erased_account: Callable[[str], bool]) -> None:
        from cypher.project import state

        state.OUTLINE.put(db, state.OUTLINE.get(db).without(names_erased_account))
