"""The ledger: every derived result, what it was made from, and whether that still holds."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from sqlite3 import Connection
from typing import Any, TypeVar

from cypher.errors import REFRESH, Message
from cypher.graph import Graph
from cypher.graph.found import remove_nodes
from cypher.graph.statements import statement
from cypher.labels import renames
from cypher.project import FORMAT_VERSION, UNFINISHED, Project, state
from cypher.relations.query import names_in
from cypher.results.records import Relations, Report, Result, Settings, Sources, Study, Summary, TaskResult
from cypher.serialise import from_json

R = TypeVar("R", bound=Result)
_GONE = "gone"  # the token of a list whose file is gone. That is no change, since the project has its accounts


@cache
def _registry() -> list[type]:
    """This package can't import the findings, so it finds their list through an entry point in pyproject.toml."""
    (entry,) = distribution("flocklens").entry_points.select(group="flocklens.findings")
    return entry.load()


def kinds() -> list[type[Result]]:
    """Every kind of result, in the order in which a refresh makes them."""
    return [Relations, *(kind for kind in _registry() if issubclass(kind, Result)), Study, Summary, Report]


def _entry(kind: type[Result]) -> state.Entry[Any]:
    return state.Entry(kind.STORED_AS, None, dict)


def fingerprint(project: Project) -> str:
    """A token that changes with every load, label, audit and result, except derived ones and the outline."""
    query = "SELECT (SELECT count(*) FROM audits), (SELECT count(*) FROM loads WHERE in_graph)"
    derived = (kind.STORED_AS for kind in kinds() if kind.IS_DERIVED)
    last = state.last_change(project, [*derived, state.OUTLINE.key])
    with project.database() as db:
        return repr((last, *db.execute(query).fetchone()))


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else _GONE


def _bounds(settings: Settings) -> str:
    return f"{settings.max_users} {settings.top_k}"


def read_by_relations(project: Project) -> list[Result]:
    """The results that defined relations are made from, such as the rings."""
    words = " ".join(word for each in state.DEFINITIONS.get(project).values() for word in names_in(each.query))
    read = [kind for kind in kinds() if kind.COMMAND and kind.is_read_by(words)] if words else []
    found = (stored(project, kind, name) for kind in read for name in names(project, kind))
    return [result for result in found if result and "bounds" not in result.sources]


def _relations_token(graph: Graph) -> str:
    """What decides the relations, apart from the data and the period: the bounds, and any definitions."""
    bounds, defined = _bounds(state.CHOSEN_SETTINGS.get(graph.project)), state.DEFINITIONS.get(graph.project)
    if not defined:
        return bounds
    read = sources(graph, *(result.key for result in read_by_relations(graph.project)))
    return f"{bounds} {hashlib.sha256(repr((defined, read)).encode()).hexdigest()}"


# For each kind of source: its name in messages, and a function that gives its current token.
# A source is named `<kind>` or `<kind>:<which>`.
_SOURCES: dict[str, tuple[str, Callable[[Graph, str], str]]] = {
    "data": ("data", lambda graph, _: graph.revision()),
    "erasure": ("data", lambda graph, _: state.ERASURE.get(graph.project)),
    "load": ("data", lambda graph, _: str(graph.project.has_unfinished_load())),
    # The number of nodes reveals most writes by other clients.
    "size": ("data", lambda graph, _: str(graph.read(statement("database/size"))[0]["nodes"])),
    "rebuild": ("data", lambda graph, _: state.REBUILD.get(graph.project)),
    "features": ("own features", lambda graph, _: " ".join(state.FEATURE_FILES.get(graph.project))),
    "period": ("period", lambda graph, _: str(state.CHOSEN_SETTINGS.get(graph.project).period)),
    "bounds": ("settings of the relations", lambda graph, _: _relations_token(graph)),
    "labels": ("labels", lambda graph, task: state.LABELS_REVISION.get(graph.project, task)),
    "list": ("list of accounts", lambda _, path: _digest(Path(path))),
    "project": ("project", lambda graph, _: fingerprint(graph.project)),
    "outline": (
        "outline",
        lambda graph, _: hashlib.sha256(repr(state.OUTLINE.get(graph.project)).encode()).hexdigest(),
    ),
}


def _source(name: str) -> tuple[str, Callable[[Graph, str], str]]:
    """A kind of source. A result can be one too: its token is the digest of its stored record."""
    if name in _SOURCES:
        return _SOURCES[name]
    (entry,) = (_entry(kind) for kind in kinds() if name == kind.KIND)
    return name, lambda graph, which: hashlib.sha256(json.dumps(entry.get(graph.project, which)).encode()).hexdigest()


def sources(graph: Graph, *names: str | None) -> Sources:
    """The current tokens of these sources, skipping None. Call this before reading them, so no change is missed."""
    parts = {name: name.partition(":") for name in (*names, "erasure" if "data" in names else None) if name}
    return {name: _source(kind)[1](graph, which) for name, (kind, _, which) in parts.items()}


def changed(graph: Graph, then: Sources) -> tuple[str, ...]:
    """The one test for "out of date": the sources whose tokens differ from `then`, by their names in messages."""
    now = sources(graph, *then)
    return tuple(
        dict.fromkeys(_source(name.partition(":")[0])[0] for name in then if now[name] not in (then[name], _GONE))
    )


def stored(project: Project | Connection, kind: type[R], name: str = "") -> R | None:
    """A result, without asking the graph whether it is out of date."""
    record = _entry(kind).get(project, name)
    if not record:
        return None
    made_from = record["of"] if isinstance(record.get("of"), dict) else _implied_sources(kind, record, name)
    return from_json(kind, record | {"sources": made_from})


def _implied_sources(kind: type[Result], record: Any, name: str) -> Sources:
    """The sources of an old record that lists none, inferred from its revisions and any settings that it has."""
    revisions = record.get("revisions", {"data": ""})
    settings = from_json(Settings, record.get("report", record).get("settings", {}))
    found = {"data": revisions["data"]}
    if "labels" in revisions:
        found[f"labels:{name.rpartition(':')[2]}"] = revisions["labels"]
    if not settings.period:  # a result with a period of its own does not depend on the project's
        found["period"] = str(settings.period)
    return found | {"bounds": _bounds(settings)} if "bounds" in kind.SOURCES else found


def read(graph: Graph, kind: type[R], name: str = "") -> R | None:
    result = stored(graph.project, kind, name)
    if not result:
        return None
    return replace(result, changed=changed(graph, (result.scope.sources if result.scope else {}) | result.sources))


def cached(graph: Graph, kind: type[R], make: Callable[[], R], *source_names: str) -> R:
    """The stored result if it is up to date. Otherwise it is made, from these sources, and stored."""
    if (result := read(graph, kind)) and not result.out_of_date:
        return result
    made_from = sources(graph, *source_names)
    result = replace(make(), sources=made_from)
    if not changed(graph, made_from):  # an erasure in the meantime must not be undone
        keep(graph.project, result)
    return result


def names(project: Project | Connection, kind: type[Result]) -> list[str]:
    return _entry(kind).names(project)


def in_graph(graph: Graph) -> list[Result]:
    """The results that a refresh keeps up to date, in the order in which it makes them."""
    found = (read(graph, kind, name) for kind in kinds() if kind.COMMAND for name in names(graph.project, kind))
    return [result for result in found if result]


def of_task(project: Project, task: str) -> list[TaskResult]:
    """The results that give accounts a class of this task."""
    return [result for kind in kinds() if issubclass(kind, TaskResult) and (result := stored(project, kind, task))]


def tasks(project: Project) -> set[str]:
    """The tasks that have a result."""
    return {name for kind in kinds() if issubclass(kind, TaskResult) for name in names(project, kind)}


def drop(project: Project | Connection, kind: type[Result], name: str = "") -> None:
    _entry(kind).clear(project, name)


def keep(project: Project | Connection, result: Result, name: str | None = None) -> None:
    """Put `result` in the place of the earlier one, in one step."""
    record = Result.as_json(result) | {"of": result.sources, "unfinished": result.unfinished, "cleared": result.cleared}
    _entry(type(result)).put(project, record | ({"scope": result.scope} if result.scope else {}), name or result.name)


@contextmanager
def unless_erased(graph: Graph, made_from: Sources) -> Iterator[None]:
    """Hold this while writing a result. It refuses if accounts were erased since, as they would come back."""
    with graph.project.lock():
        graph.project.require_no_erasure_since(made_from["erasure"])
        yield


@contextmanager
def publishing(graph: Graph, result: Result) -> Iterator[None]:
    """Mark `result` as unfinished while the block writes it to the graph. If the block is stopped, the mark stays."""
    with unless_erased(graph, result.sources):
        keep(graph.project, replace(result, unfinished=True))
        yield
        keep(graph.project, with_todays_names(graph, result) if isinstance(result, TaskResult) else result)


def with_todays_names(graph: Graph, result: TaskResult) -> TaskResult:
    """Give the graph's predictions and their record the classes' current names, which a saved model may lack."""
    if not (today := renames.read(graph.project, result.task)):
        return result
    key = result.properties[0]
    graph.set_on_users({id: {key: today[name]} for id, name in graph.user_property(key).items() if name in today})
    return result.renamed(today)


def withdraw(graph: Graph, result: Result) -> None:
    """Take a result out of the graph and out of the ledger."""
    with graph.project.lock():
        keep(graph.project, replace(result, unfinished=True))
        if result.properties:
            graph.replace_on_users(result.properties, {})
        if result.NODES:
            remove_nodes(graph, result.NODES)
        drop(graph.project, type(result), result.name)


def warnings(graph: Graph, query: str | None = None) -> list[Message]:
    """A warning for all that is unfinished, and for each out-of-date result.

    A `query` selects the results that it reads, and gets a warning for those that cover only some accounts too.
    """
    found = [UNFINISHED] if graph.project.has_unfinished_load() else []
    for task in state.UNPUBLISHED.names(graph.project):
        found.append(Message((f"The labels for {task} are unfinished: the graph does not show the latest.",), REFRESH))
    for result in in_graph(graph):
        if result.unfinished or (result.changed and (query is None or result.is_needed_by(query))):
            found.append(result.warning)
        if result.scope_note and query and result.is_read_by(query):
            found.append(Message((result.scope_note,)))
    if graph.project.format_version < FORMAT_VERSION:
        found.append(Message(("The project is of an earlier format, and its graph needs an upgrade.",), REFRESH))
    return found
