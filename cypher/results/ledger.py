"""The ledger: every derived result, what it was made from, and whether that still holds."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from pathlib import Path
from sqlite3 import Connection
from typing import Any, TypeVar

from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.labels import renames
from cypher.project import FORMAT_VERSION, UNFINISHED, Project, state
from cypher.project.files import remove
from cypher.results.groups import Clusters
from cypher.results.models import Predictions
from cypher.results.records import Result, Settings, Sources, Summary
from cypher.results.rings import Rings
from cypher.serialise import from_json, to_json

R = TypeVar("R", bound=Result)


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def _bounds(settings: Settings) -> str:
    return f"{settings.max_users} {settings.top_k}"


def _clusters(project: Project) -> str:
    return hashlib.sha256(json.dumps(state.RESULTS[Clusters].get(project)).encode()).hexdigest()


# Each kind of source: what users call it, and its token today. A source is named `<kind>` or `<kind>:<which>`.
_SOURCES: dict[str, tuple[str, Callable[[Graph, str], str]]] = {
    "data": ("data", lambda graph, _: graph.revision()),
    "erasure": ("data", lambda graph, _: state.ERASURE.get(graph.project)),
    "load": ("data", lambda graph, _: str(graph.project.has_unfinished_load())),
    # It tells of most writes that went round Flocklens.
    "size": ("data", lambda graph, _: str(graph.read(statement("database/size"))[0]["nodes"])),
    "rebuild": ("data", lambda graph, _: state.REBUILD.get(graph.project)),
    "period": ("period", lambda graph, _: str(state.CHOSEN_SETTINGS.get(graph.project).period)),
    "bounds": ("settings of the relations", lambda graph, _: _bounds(state.CHOSEN_SETTINGS.get(graph.project))),
    "labels": ("labels", lambda graph, task: state.LABELS_REVISION.get(graph.project, task)),
    "list": ("list of accounts", lambda _, path: _digest(Path(path))),
    "clusters": ("clusters", lambda graph, _: _clusters(graph.project)),
    "project": ("project", lambda graph, _: state.fingerprint(graph.project)),
}


def sources(graph: Graph, *names: str | None) -> Sources:
    """These sources as they are now; None is passed over. Ask before reading them, so that no change is missed."""
    parts = {name: name.partition(":") for name in (*names, "erasure" if "data" in names else None) if name}
    return {name: _SOURCES[kind][1](graph, which) for name, (kind, _, which) in parts.items()}


def changed(graph: Graph, then: Sources) -> tuple[str, ...]:
    """The one test for "out of date": what users call each of the sources that differ now."""
    now = sources(graph, *then)
    return tuple(dict.fromkeys(_SOURCES[name.partition(":")[0]][0] for name in then if then[name] != now[name]))


def stored(project: Project | Connection, kind: type[R], name: str = "") -> R | None:
    """A result, without asking the graph whether it is out of date."""
    record = state.RESULTS[kind].get(project, name)
    if not record:
        return None
    made_from = record["of"] if isinstance(record.get("of"), dict) else _implied_sources(kind, record, name)
    return from_json(kind, record | {"sources": made_from})


def _implied_sources(kind: type[Result], record: Any, name: str) -> Sources:
    """A record that lists no sources has its revisions, and perhaps settings. Without those, it had the defaults."""
    revisions = record.get("revisions", {"data": ""})
    settings = from_json(Settings, record.get("report", record).get("settings", {}))
    found = {"data": revisions["data"]}
    if "labels" in revisions:
        found[f"labels:{name.rpartition(':')[2]}"] = revisions["labels"]
    if not settings.period:  # or else the period counts as its own
        found["period"] = str(settings.period)
    return found if kind is Rings else found | {"bounds": _bounds(settings)}


def read(graph: Graph, kind: type[R], name: str = "") -> R | None:
    result = stored(graph.project, kind, name)
    return result and replace(result, changed=changed(graph, result.sources))


def names(project: Project, kind: type[Result]) -> list[str]:
    return state.RESULTS[kind].names(project)


def in_graph(graph: Graph) -> list[Result]:
    """The results that are written to the graph, in the order in which to make them."""
    found = (read(graph, kind, name) for kind in state.RESULTS if kind.READ_BY for name in names(graph.project, kind))
    return [result for result in found if result]


def as_json(result: Result) -> dict[str, Any]:
    """As `--json` and the documented functions give it."""
    bookkeeping = {each.name for each in fields(Result)}
    found = {key: value for key, value in to_json(result).items() if key not in bookkeeping}
    tokens = {name.partition(":")[0]: token for name, token in result.sources.items()}
    return {"revisions": {name: tokens[name] for name in ("data", "labels") if name in tokens}} | found


def keep(project: Project | Connection, result: Result, name: str | None = None) -> None:
    """Put `result` in the place of the earlier one, in one step."""
    record = as_json(result) | {"of": result.sources, "unfinished": result.unfinished, "cleared": result.cleared}
    state.RESULTS[type(result)].put(project, record, name or result.name)


@contextmanager
def unless_erased(graph: Graph, made_from: Sources) -> Iterator[None]:
    """Hold this while writing what was made from the data, so that no account comes back that was forgotten since."""
    with graph.project.lock():
        graph.project.require_no_erasure_since(made_from["erasure"])
        yield


@contextmanager
def publishing(graph: Graph, result: Result) -> Iterator[None]:
    """While the block writes `result` to the graph, and for good if it is stopped, the result is unfinished."""
    with unless_erased(graph, result.sources):
        keep(graph.project, replace(result, unfinished=True))
        yield
        keep(graph.project, with_todays_names(graph, result) if isinstance(result, Predictions) else result)


def with_todays_names(graph: Graph, result: Predictions) -> Predictions:
    """Mend the graph's predictions, and return their record: a saved model has the class names of its day."""
    if not (today := renames.read(graph.project, result.task)):
        return result
    key = result.properties[0]
    graph.set_on_users({id: {key: today[name]} for id, name in graph.user_property(key).items() if name in today})
    return result.renamed(today)


def withdraw(graph: Graph, result: Result) -> None:
    """Take a result out of the graph and out of the ledger."""
    with graph.project.lock():
        keep(graph.project, replace(result, unfinished=True))
        graph.replace_on_users(result.properties, {})
        state.RESULTS[type(result)].put(graph.project, None, result.name)


def void(db: Connection, model_goes: Callable[[str], bool]) -> None:
    """Empty the results of all that they say of accounts. They keep their options, for a refresh to make them again."""
    state.RESULTS[Summary].put(db, None)
    for kind in (kind for kind in state.RESULTS if kind.READ_BY):
        for name in state.RESULTS[kind].names(db):
            result = stored(db, kind, name)
            if isinstance(result, Predictions) and result.trained_elsewhere and model_goes(result.folder):
                state.RESULTS[kind].put(db, None, name)
            elif result:
                _clear(db, result)


def clear_quotes(project: Project) -> None:
    """Before posts are unloaded: clear the results and caches that may quote them, and stop any that are being made."""
    with project.database() as db:
        state.revise(state.ERASURE, db)
        state.RESULTS[Summary].put(db, None)
        for kind in (kind for kind in state.RESULTS if kind.QUOTES_POSTS):
            for name in state.RESULTS[kind].names(db):
                if result := stored(db, kind, name):
                    _clear(db, result)
    for path in (*project.snapshots(), *project.path.glob("results/*.parquet")):
        with suppress(PermissionError):  # on Windows, while a page has it open. Nothing reads it again.
            remove(path)


def clear_quotes_in_graph(graph: Graph) -> None:
    """The graph's part of `clear_quotes` and `void`. Clusters' and rings' ids stay, so that they can be kept."""
    for result in in_graph(graph):
        if result.cleared and result.QUOTING_PROPERTIES:
            graph.replace_on_users(result.QUOTING_PROPERTIES, {})


def _clear(db: Connection, result: Result) -> None:
    keep(db, replace(result.emptied(), unfinished=True, cleared=True))


def warnings(graph: Graph, query: str | None = None) -> list[str]:
    """A sentence for all that is unfinished, and for each result that is out of date, or each that `query` reads."""
    sentences = [
        f"The labels for {task} are unfinished: the graph does not show the latest."
        for task in state.UNPUBLISHED.names(graph.project)
    ]
    sentences += [
        result.warning
        for result in in_graph(graph)
        if result.unfinished or (result.changed and (query is None or re.search(result.READ_BY, query)))
    ]
    if graph.project.format_version < FORMAT_VERSION:
        sentences.append(
            "The project is of an earlier format, whose graph may differ from what this release makes of its files."
        )
    sentences = [f"{sentence} Run `analytics refresh`." for sentence in sentences]
    return [UNFINISHED, *sentences] if graph.project.has_unfinished_load() else sentences
