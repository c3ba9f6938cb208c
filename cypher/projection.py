"""Builds the user-to-user relations. The counting and the PMI are in queries/relations; this deals out the work."""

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

ACCOUNTS_A_WRITE = 1000


def settings_for(project: Project, period: Period | None = None) -> Settings:
    """Those last given to `project_relations`, with `period`, if there is one, in the place of theirs."""
    return replace(state.CHOSEN_SETTINGS.get(project), **asdict(period) if period else {})


def ensure_projected(graph: Graph, period: Period | None = None) -> ProjectionReport:
    """The report of a projection of today's data with `settings_for` this period. It is run if there is none."""
    with graph.project.lock():
        graph.project.require_finished_loads()
        settings = settings_for(graph.project, period)
        last = ledger.read(graph, Relations)
        if last and not last.out_of_date and last.report.settings == settings:
            return last.report
        return _project(graph, settings)


def project_relations(graph: Graph, settings: Settings | None = None) -> ProjectionReport:
    """Rebuild all relations. From now on, these settings hold for all that is made from the graph."""
    settings = settings or Settings()
    with graph.project.lock():
        graph.project.require_finished_loads()
        state.CHOSEN_SETTINGS.put(graph.project, settings)
        state.revise(state.REBUILD, graph.project)
        return _project(graph, settings)


def _project(graph: Graph, settings: Settings) -> ProjectionReport:
    """Works out all relations, and writes those that differ from what the graph holds."""
    project = graph.project
    is_chosen = settings == state.CHOSEN_SETTINGS.get(project)
    sources = ledger.sources(graph, "data", "bounds", "period" if is_chosen else None)
    last = ledger.stored(project, Relations)
    ledger.keep(project, Relations(ProjectionReport(settings, {}, {}), sources=sources, unfinished=True))
    ensure_schema(graph)
    # Other settings may have made far more relationships than a transaction can delete along with its other work.
    is_fresh = not last or last.unfinished or last.report.settings != settings
    if is_fresh:
        _clear(graph)
    readers = max(1, SESSIONS - is_fresh)  # where all must be written, the writer needs a core of its own
    ids = sorted(graph.read(statement("relations/accounts"))[0]["ids"])
    with step("Projecting", len(ids) * (1 + len(SHARED))) as advance:
        left_out = _build(graph, ids, settings, readers, advance)
    counts = graph.relationship_counts()
    report = ProjectionReport(settings, {relation.name: counts[relation.stored_as] for relation in RELATIONS}, left_out)
    ledger.keep(project, Relations(report, sources=sources))
    if is_chosen:  # a refresh compares with these, and not with some period's
        state.CHOSEN_EDGES.put(project, report.edges)
    return report


def _clear(graph: Graph) -> None:
    counts = graph.relationship_counts()
    old = {relation.stored_as: counts[relation.stored_as] for relation in COUNTED + SHARED}
    with step("Clearing the old relations", sum(old.values())) as advance:
        for name in filter(old.get, old):
            graph.write_in_batches(statement("relations/clear", MENTIONED=name))
            advance(old[name])


def _build(graph: Graph, ids: list[str], settings: Settings, readers: int, advance: Advance) -> dict[str, LeftOut]:
    from cypher.pmi import MeanPmi  # with NumPy, which most who import this module never need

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
        for batch in batches(ids, ACCOUNTS_A_WRITE):
            submit(partial(count, ids=batch), len(batch))
        for pmi in shared.values():
            for part in pmi.strongest_pairs():
                submit(partial(pmi.write, part), len(part.accounts))
        for job in jobs:
            job.result()
    finally:
        writer.shutdown(cancel_futures=True)
    return {name: pmi.left_out() for name, pmi in shared.items()}
