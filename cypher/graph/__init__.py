"""The one gateway to Neo4j. Every call says whether it reads or writes."""

import logging
import os
import random
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from cypher import relations
from cypher.errors import FlocklensError, Remedy, Stopped
from cypher.graph.statements import statement
from cypher.output.progress import Advance, no_progress, step
from cypher.project import Project, state
from cypher.schema import RELATIONSHIPS
from cypher.server import USERNAME, LocalServer
from cypher.workers import results_in_order

# The driver logs each connection that it loses. Lasting failures are raised, and `Graph._explained` words them.
logging.getLogger("neo4j").addHandler(logging.NullHandler())

Row = dict[str, Any]
T = TypeVar("T")
R = TypeVar("R")

# Community Edition runs a query on one core, so work is split across this many sessions.
SESSIONS = min(os.cpu_count() or 1, 8)
# Seconds for which a command retries while a user's own server restarts. The local one never restarts by itself.
PATIENCE = 120
USERS_PER_WRITE = 20_000
_TOO_OLD = "Flocklens needs Neo4j 5.26 or later."


def external_uri() -> str | None:
    """The user's own server, if `NEO4J_URI` names one."""
    uri = os.environ.get("NEO4J_URI") or None
    if uri and "@" in urlsplit(uri).netloc:
        raise FlocklensError("NEO4J_URI must not hold credentials. Put them in NEO4J_USERNAME and NEO4J_PASSWORD.")
    return uri


def check_server(agent: str) -> None:
    """`agent` is the server's name for itself, such as Neo4j/5.26.0 or Neo4j/5.27-aura."""
    found = re.match(r"Neo4j/(\d+)\.(\d+)", agent)
    if found and (int(found[1]), int(found[2])) < (5, 26):
        raise FlocklensError(f"The server is {agent.replace('/', ' ')}. {_TOO_OLD}")


class Graph:
    """A connection to the project's graph. It starts the local server if that is needed, unless `start` is false."""

    def __init__(self, project: Project, start: bool = True) -> None:
        self.project = project
        self._server: LocalServer | None = None
        if uri := external_uri():
            if not os.environ.get("NEO4J_PASSWORD"):
                raise FlocklensError("NEO4J_URI is set but NEO4J_PASSWORD is not. Set both, or neither.")
            auth = (os.environ.get("NEO4J_USERNAME") or USERNAME, os.environ["NEO4J_PASSWORD"])
            self.database = os.environ.get("NEO4J_DATABASE") or None
        else:
            self._server = LocalServer(project)
            running = self._server.start() if start else self._server.running()
            if not running or running.moved:
                raise Stopped("The project's database is stopped.", remedy=Remedy(("cypher", "start"), "to start it"))
            uri = running.uri
            auth = (USERNAME, self._server.password)
            self.database = "neo4j"
        self.uri = uri
        self.auth = auth
        self._patience = PATIENCE if start and not self._server else 3
        with self._explained():
            self.driver = neo4j.GraphDatabase.driver(
                uri,
                auth=auth,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
            )
            check_server(self.driver.get_server_info().agent)
        self._is_ours = self._server is not None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.driver.close()

    @contextmanager
    def session(self, write: bool = False) -> Iterator[neo4j.Session]:
        if write and not self._is_ours:
            self._claim()
        with (
            self._explained(),
            self.driver.session(
                database=self.database,
                default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
                bookmark_manager=self.driver.execute_query_bookmark_manager,  # on a cluster, reads see our writes
            ) as session,
        ):
            yield session

    def _claim(self) -> None:
        """Before the first write to a user's own server, check that its database is this project's or empty."""
        identity = self.identity()
        if not state.CLAIMED.get(self.project, identity):
            if self.read(statement("database/size"))[0]["ours"]:
                raise self.someone_elses()
            state.CLAIMED.put(self.project, True, identity)
        self._is_ours = True

    def someone_elses(self) -> FlocklensError:
        return FlocklensError(
            f"The database at {self.uri} has User, Tweet, Hashtag or Url nodes that this project did not write. "
            "Use the project that loaded them, or an empty database."
        )

    def read(self, query: str, /, **parameters: Any) -> list[Row]:
        with self.session() as session:
            return _retried(session, query, parameters, self._patience)

    def write(self, query: str, /, **parameters: Any) -> list[Row]:
        """Run `query` in one transaction, which is retried after a transient failure."""
        with self.session(write=True) as session:
            return _retried(session, query, parameters, self._patience)

    def write_in_batches(self, query: str, /, **parameters: Any) -> None:
        """Run a query that commits as it goes (`IN TRANSACTIONS`)."""
        with self.session(write=True) as session:
            session.run(query, parameters).consume()

    def set_on_users(self, properties: dict[str, Row], advance: Advance = no_progress) -> None:
        """Set properties on the accounts that exist, by id. None removes one."""
        for rows in batches(list(properties.items()), USERS_PER_WRITE):
            self.write(statement("accounts/set_properties"), rows=rows)
            advance(len(rows))

    def user_property(self, key: str) -> dict[str, Any]:
        """The value of a property, by id, for the accounts that have it."""
        return dict(self.read(statement("accounts/property"), key=key)[0]["pairs"])

    def replace_on_users(self, keys: Sequence[str], values: Mapping[str, Sequence[Any]]) -> None:
        """Set these properties on the accounts in `values`, and remove them from all other accounts."""
        earlier = self.read(statement("accounts/with_any"), keys=list(keys))[0]["ids"]
        rows = {**dict.fromkeys(earlier, (None,) * len(keys)), **values}
        with step("Writing the results", len(rows)) as advance:
            self.set_on_users({id: dict(zip(keys, row, strict=True)) for id, row in rows.items()}, advance)

    def relationship_counts(self, types: Iterable[str] | None = None) -> dict[str, int]:
        """How many relationships there are of these types, or by default of each loaded and projected type."""
        if types is None:
            types = [*RELATIONSHIPS, *(relation.stored_as for relation in relations.of(self.project))]
        names = dict.fromkeys(types)
        return {name: self.read(statement("database/count_relationships", FOLLOWS=name))[0]["count"] for name in names}

    def identity(self) -> str:
        """The database's own id, by which a project knows the graph that it wrote to."""
        return self.read(statement("database/identity"))[0]["id"]

    def revision(self) -> str:
        """A token that changes with the loaded data, and with the database that holds it."""
        return f"{self.identity()}:{state.DATA_REVISION.get(self.project)}"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn the driver's errors into messages that name the cause."""
        try:
            yield
        except exceptions.AuthError as error:
            source = self._server.password_file if self._server else "NEO4J_USERNAME and NEO4J_PASSWORD"
            raise FlocklensError(f"Neo4j at {self.uri} refused the user name or password. Check {source}.") from error
        except (exceptions.ServiceUnavailable, exceptions.SessionExpired) as error:
            advice = "Try again, which restarts it" if self._server else "Check NEO4J_URI and the server"
            raise Stopped(f"Neo4j at {self.uri} does not answer. {advice}.") from error
        except exceptions.DatabaseUnavailable as error:
            reason = self._server.why_unavailable() if self._server else error.message
            raise Stopped(f"Neo4j is up, but its database is not. {reason}") from error
        except exceptions.Neo4jError as error:
            if _lacks_memory(error):
                advice = (
                    "use a Neo4j of your own that has more (NEO4J_URI)"
                    if self._server
                    else "raise that limit in the server's settings, and its heap if need be"
                )
                raise FlocklensError(
                    f"Neo4j has too little memory for this. Ask for less at once, or {advice}. It says: {error.message}"
                ) from error
            if self._server and re.search("critical error|No space left|Could not (apply|append)", error.message or ""):
                self._server.kill()  # it would refuse all work from now on
                raise Stopped(
                    "Neo4j could not write, and was stopped. Is the disk full? Make room, and try again. "
                    f"{self._server.why_unavailable()}"
                ) from error
            if (error.code or "").endswith(
                ("Transaction.Terminated", "TransactionStartFailed", "TransactionCommitFailed")
            ):
                raise Stopped(f"Neo4j at {self.uri} broke off its work: {error.message}") from error
            raise FlocklensError(f"Neo4j says: {error.message}") from error
        except exceptions.DriverError as error:
            too_old = f" {_TOO_OLD}" if "Bolt Protocol" in str(error) else ""
            raise FlocklensError(f"Could not use Neo4j at {self.uri}: {error}{too_old}") from error


def _lacks_memory(error: Exception) -> bool:
    return isinstance(error, exceptions.Neo4jError) and bool(re.search("OutOfMemory|MemoryLimit", error.code or ""))


def _retried(session: neo4j.Session, query: str, parameters: Row, patience: float) -> list[Row]:
    """The driver's own retries would also retry a lack of memory, which it takes for a transient failure."""
    pause, deadline = 0.1, None
    while True:
        try:
            with session.begin_transaction() as transaction:
                result = transaction.run(query, parameters)
                keys = result.keys()
                # Record.data() would walk every element of every list.
                return [dict(zip(keys, tuple.__iter__(record), strict=True)) for record in result]
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            deadline = deadline or time.monotonic() + patience
            if not error.is_retryable() or _lacks_memory(error) or time.monotonic() > deadline:
                raise
        time.sleep(pause * random.uniform(0.8, 1.2))  # the jitter keeps two deadlocked writers from colliding again
        pause = min(2 * pause, 5)


def batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def in_parallel(work: Callable[[T], R], items: Iterable[T], workers: int = SESSIONS) -> Iterator[R]:
    """Like `map`, on several threads. Results come in order, and few are buffered."""
    with ThreadPoolExecutor(workers) as pool:
        yield from results_in_order((pool.submit(work, item) for item in items), workers)
