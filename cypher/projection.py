"""Builds the user-to-user relations. The counting and the PMI are in queries/relations; this module schedules them."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from cypher.graph import SESSIONS, Graph, batches
from cypher.graph.indexes import ensure_schema
from cypher.graph.statements import statement
from cypher.output.progress import Advance, step
from cypher.period import Period
from cypher.project import Project, state
from cypher.results import ledger
from cypher.results.records import LeftOut, ProjectionReport, Relations, Settings
from cypher.schema import COUNTED, RELATIONS, SHARED

ACCOUNTS_PER_WRITE = 1000


def settings_for(project: Project, period: Period | None = None) -> Settings:
    """The settings last given to `project_relations`. A `period`, if there is one, replaces theirs."""
    return replace(state.CHOSEN_SETTINGS.get(project), **asdict(period) if period else {})


def ensure_projected(graph: Graph, period: Period | None = None) -> ProjectionReport:
    """Project the relations for this period, unless they are up to date, and return the projection's report."""
    with graph.project.lock():
        graph.project.require_finished_loads()
        settings = settings_for(graph.project, period)
        last = ledger.read(graph, Relations)
        if last and not last.out_of_date and last.report.settings == settings:
            return last.report
        return _project(graph, settings)


def project_relations(graph: Graph, settings: Settings | None = None) -> ProjectionReport:
    """Rebuild all relations. These settings then hold for every later result."""
    settings = settings or Settings()
    with graph.project.lock():
        graph.project.require_finished_loads()
        state.CHOSEN_SETTINGS.put(graph.project, settings)
        state.revise(state.REBUILD, graph.project)
        return _project(graph, settings)


def _project(graph: Graph, settings: Settings) -> ProjectionReport:
    """Compute all relations, and write those that differ from what the graph holds."""
    project = graph.project
    is_chosen = settings == state.CHOSEN_SETTINGS.get(project)
    sources = ledger.sources(graph, "data", "bounds", "period" if is_chosen else None)
    last = ledger.stored(project, Relations)
    ledger.keep(project, Relations(ProjectionReport(settings, {}, {}), sources=sources, unfinished=True))
    ensure_schema(graph)
    # Other settings may have made far more relationships than a transaction can delete along with its other work.
    starts_empty = not last or last.unfinished or last.report.settings != settings
    if starts_empty:
        _clear(graph)
    readers = max(1, SESSIONS - starts_empty)  # if all is written anew, the writer needs a core of its own
    ids = sorted(graph.read(statement("relations/accounts"))[0]["ids"])
    with step("Projecting", len(ids) * (1 + len(SHARED))) as advance:
        left_out = _build(graph, ids, settings, readers, advance)
    counts = graph.relationship_counts(relation.stored_as for relation in RELATIONS)
    report = ProjectionReport(settings, {relation.name: counts[relation.stored_as] for relation in RELATIONS}, left_out)
    ledger.keep(project, Relations(report, sources=sources))
    if is_chosen:  # a refresh reports changes against these counts, not against those of a one-off period
        state.CHOSEN_EDGES.put(project, report.edges)
    return report


def _clear(graph: Graph) -> None:
    old = graph.relationship_counts(relation.stored_as for relation in COUNTED + SHARED)
    with step("Clearing the old relations", sum(old.values())) as advance:
        for name in filter(old.get, old):
            graph.write_in_batches(statement("relations/clear", MENTIONED=name))
            advance(old[name])


def _build(graph: Graph, ids: list[str], settings: Settings, readers: int, advance: Advance) -> dict[str, LeftOut]:
    from cypher.pmi import MeanPmi  # imports NumPy, which most users of this module never need

    # Two sessions that write relationships between users deadlock. So one thread does all such writing, while the
    # other sessions rank pairs, which reads nothing that the writer changes.
    writer, jobs = ThreadPoolExecutor(1), list[Future[Any]]()

    def submit(write: Callable[[], Any], accounts: int) -> None:
        jobs.append(writer.submit(write))
        jobs[-1].add_done_callback(lambda _: advance(accounts))

    stored_as = {relation.made_from: relation.stored_as for relation in COUNTED}
    count = partial(graph.write, statement("relations/counted"), stored_as=stored_as, **settings.period.parameters())
    shared = {relation.name: MeanPmi(graph, ids, relation, settings, readers) for relation in SHARED}
    try:
        for batch in batches(ids, ACCOUNTS_PER_WRITE):
            submit(partial(count, ids=batch), len(batch))
        for pmi in shared.values():
            for part in pmi.strongest_pairs():
                submit(partial(pmi.write, part), len(part.accounts))
        for job in jobs:
            job.result()
    finally:
        writer.shutdown(cancel_futures=True)
    return {name: pmi.left_out() for name, pmi in shared.items()}
