"""Makes out-of-date results again, with the options that made them, and reports what changed."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from analytics import schedule
from analytics.finding import StoredFinding
from analytics.findings import FINDINGS
from analytics.schedule import Job
from cypher import labels
from cypher.errors import FlocklensError, Message, Stopped, TooLittleData
from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.project import FORMAT_VERSION, Project, state
from cypher.results import ledger, numbering
from cypher.results.records import IN_LINE, Change, ProjectionReport, Relations, Result, Settings


def finish_loads(project: Project) -> None:
    """Finish a stopped load, unload or forget, rebuild a lost graph, or upgrade. This may restart the server."""
    if not project.has_unfinished_load() and project.format_version == FORMAT_VERSION:
        with Graph(project) as graph:
            is_ours = state.GRAPH.get(project) == graph.identity() and graph.read(statement("database/size"))[0]["ours"]
        if is_ours or not project.loads():
            return
    from ingest.store.sync import synchronise

    synchronise(project, quiet=True)


def refresh(graph: Graph, only: str | None = None) -> list[Change]:
    """Make the out-of-date results again: all, or `only` that kind or key. One failure does not stop the rest."""
    labels.catch_up(graph)
    results = ledger.in_graph(graph)
    if not ledger.names(graph.project, Relations):
        results.insert(0, Relations(ProjectionReport(Settings(), {}, {}), unfinished=True))
    chosen = [result for result in results if result.is_called(only)]
    if not chosen:
        raise FlocklensError(f"There is no result {only!r}. There are: {', '.join(each.key for each in results)}.")
    due = [result for result in _in_order(graph.project, chosen) if result.out_of_date or result.scope]
    in_line = bool(ledger.read_by_relations(graph.project))
    jobs = [Job(partial(_try, graph, each), IN_LINE if in_line or each.scope else each.NEEDS) for each in due]
    return [change for change in schedule.run(graph, jobs) if change]


def _try(graph: Graph, result: Result) -> Change | None:
    if result.scope:  # a result that its query reads may just have been made again
        result = ledger.read(graph, type(result), result.name) or result
    try:
        return remake(graph, result) if result.out_of_date else None
    except Stopped:
        raise
    except FlocklensError as error:
        return Change(result, failed=error.message)


def _in_order(project: Project, results: list[Result]) -> list[Result]:
    """The same order, except that a result comes after those that choose its accounts, or that its queries read."""
    by_key, ordered = {each.key: each for each in results}, []

    def add(key: str) -> None:
        if result := by_key.pop(key, None):
            read = [each.key for each in ledger.read_by_relations(project)] if isinstance(result, Relations) else []
            for source in (*read, *(result.scope.sources if result.scope else ())):
                add(source)
            ordered.append(result)

    for each in results:
        add(each.key)
    return ordered


def require_current(graph: Graph, only: str | None = None) -> None:
    """Make again the stored results that are out of date, and fail if one of them can't be made."""
    if any(result.out_of_date and result.is_called(only) for result in ledger.in_graph(graph)):
        require_success(refresh(graph, only))


def missing(project: Project) -> list[type[StoredFinding]]:
    """The findings that need no labels, and have not been made."""
    return [kind for kind in FINDINGS if issubclass(kind, StoredFinding) and not ledger.names(project, kind)]


def make_missing(graph: Graph, others: Sequence[Job[object]] = ()) -> None:
    """Make the missing findings. The `others` are run with them."""

    def make(kind: type[StoredFinding]) -> None:
        with suppress(TooLittleData):
            kind.make(graph)

    in_line = bool(state.DEFINITIONS.get(graph.project))  # a defined relation may read any of the findings
    jobs = [Job[object](partial(make, kind), IN_LINE if in_line else kind.NEEDS) for kind in missing(graph.project)]
    schedule.run(graph, [*jobs, *others])


def require_success(changes: list[Change]) -> None:
    if failed := [each.failed.after(f"Could not make {each.result.title} again. ") for each in changes if each.failed]:
        raise Message.join(failed, "\n").as_error()


def remake(graph: Graph, result: Result) -> Change:
    """Make one result again. It is removed if too little data is left for it, such as no labels."""
    from analytics.scope import renewed

    key = next(iter(result.properties), None)
    before: dict[str, Any] = {}
    if key:
        before = numbering.completed(graph, key).numbers if result.KEEPS_IDS else graph.user_property(key)
    try:
        change = replace(result, scope=renewed(graph, result)).remake(graph)
    except TooLittleData as error:
        if not (key or result.scope):
            raise
        ledger.withdraw(graph, result)
        return Change(result, removed=error.message)
    if not key:
        return change
    after = graph.user_property(key)
    moved = sum(id in before and before[id] != value for id, value in after.items())
    change = replace(change, new_accounts=len(after.keys() - before.keys()), changed_accounts=moved)
    if not result.KEEPS_IDS:
        return change
    earlier, later = set(before.values()), set(after.values())
    return replace(change, new=sorted(later - earlier), gone=sorted(earlier - later))


def as_json(changes: list[Change]) -> dict[str, Any]:
    """The changes by kind of result, and for predictions by task too."""
    news: dict[str, Any] = {}
    for change in changes:
        values = change.edges or {key: value for key, value in vars(change).items() if value is not None}
        found = {key: str(value) if isinstance(value, Message) else value for key, value in values.items()}
        found.pop("result", None)
        kind, name = change.result.KIND, change.result.name
        news[kind] = news.get(kind, {}) | {name: found} if name else found
    return news
