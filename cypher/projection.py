"""Builds the user-to-user relations. The counting and the PMI are in queries/relations; this module schedules them."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from functools import partial
from itertools import takewhile
from typing import Any

from cypher import relations
from cypher.errors import FlocklensError, Remedy, Stopped
from cypher.graph import SESSIONS, Graph, batches
from cypher.graph.indexes import ensure_schema
from cypher.graph.statements import statement
from cypher.output.progress import Advance, step
from cypher.period import Period
from cypher.project import Project, state
from cypher.relations import definitions
from cypher.results import ledger
from cypher.results.records import LeftOut, ProjectionReport, Relations, Settings
from cypher.schema import COUNTED, RELATIONS, SHARED, Relation

ACCOUNTS_PER_WRITE = 1000
Submit = Callable[[Callable[[], Any], int], None]  # queues a write, which completes this many accounts


class FailedRelation(FlocklensError):
    """The query of a defined relation can't be run on today's data."""


def settings_for(project: Project, period: Period | None = None) -> Settings:
    """The settings last given to `project_relations`. A `period`, if there is one, replaces theirs."""
    return replace(state.CHOSEN_SETTINGS.get(project), **asdict(period) if period else {})


def ensure_projected(graph: Graph, period: Period | None = None) -> ProjectionReport:
    """Project the relations for this period, unless they are up to date, and return the projection's report."""
    with graph.project.lock(write=False):
        graph.project.require_finished_loads()
        settings = settings_for(graph.project, period)
        if current := _current(graph, settings):
            return current
        with graph.project.lock():
            return _project(graph, settings)


def _current(graph: Graph, settings: Settings) -> ProjectionReport | None:
    last = ledger.read(graph, Relations)
    return last.report if last and not last.out_of_date and last.report.settings == settings else None


def project_relations(graph: Graph, settings: Settings | None = None) -> ProjectionReport:
    """Rebuild all relations. These settings then hold for every later result."""
    settings = settings or Settings()
    with graph.project.lock():
        graph.project.require_finished_loads()
        state.CHOSEN_SETTINGS.put(graph.project, settings)
        state.revise(state.REBUILD, graph.project)
        return _project(graph, settings)


def change_definitions(graph: Graph, wanted: dict[str, state.Definition]) -> None:
    """Replace the project's definitions, and build what that changes. If that fails, the earlier ones return."""
    project = graph.project
    with project.lock():
        earlier, settings = state.DEFINITIONS.get(project), settings_for(project)
        current = _current(graph, settings)

        # A relation may read those before it, so all after the first changed one are built too.
        same = list(takewhile(lambda name: wanted[name] == earlier.get(name), wanted))

        def build(defined: dict[str, state.Definition]) -> None:
            state.DEFINITIONS.put(project, defined)
            _project(graph, settings, current, [name for name in defined if name not in same])

        try:
            build(wanted)
        except FailedRelation as error:
            if wanted.keys() < earlier.keys():  # of two failing relations, either must be removable
                return
            with suppress(FailedRelation):
                build(earlier)
            raise FlocklensError(*error.message.cause) from error
        except BaseException:
            state.DEFINITIONS.put(project, earlier)
            raise


def _project(
    graph: Graph, settings: Settings, current: ProjectionReport | None = None, changed: Sequence[str] = ()
) -> ProjectionReport:
    """Compute the relations, and write those that differ from what the graph holds.

    With `current`, the graph is known to hold that projection, and only the `changed` definitions are computed.
    """
    project = graph.project
    is_chosen = settings == state.CHOSEN_SETTINGS.get(project)
    sources = ledger.sources(graph, "data", "bounds", "period" if is_chosen else None)
    last, known = ledger.stored(project, Relations), relations.of(project)
    ledger.keep(project, Relations(ProjectionReport(settings, {}, {}), sources=sources, unfinished=True))
    ensure_schema(graph)
    # Other settings may have made far more relationships than a transaction can delete along with its other work.
    starts_empty = not current and (not last or last.unfinished or last.report.settings != settings)
    own = [each for each in known[len(RELATIONS) :] if not current or each.name in changed]
    anew = [each for each in own if starts_empty or each.directed or each.name in changed]
    _clear(graph, [*anew, *(COUNTED + SHARED if starts_empty else ())])
    left_out = dict(current.left_out) if current else _build_built_in(graph, known, settings, starts_empty)
    left_out = {each.name: left_out[each.name] for each in known if each.name in left_out and each not in own}
    for relation in own:
        left_out |= _build_own(graph, relation, settings)
    counts = graph.relationship_counts(relation.stored_as for relation in known)
    report = ProjectionReport(settings, {relation.name: counts[relation.stored_as] for relation in known}, left_out)
    ledger.keep(project, Relations(report, sources=sources))
    if is_chosen:  # a refresh reports changes against these counts, not against those of a one-off period
        state.CHOSEN_EDGES.put(project, report.edges)
    return report


def _clear(graph: Graph, cleared: Sequence[Relation]) -> None:
    """Delete these relations, and any that the project no longer has."""
    own = [relation.stored_as for relation in relations.own(graph.project)]
    gone = [name for name in state.OWN_TYPES.get(graph.project) if name not in own]
    old = graph.relationship_counts([*gone, *(relation.stored_as for relation in cleared)])
    if any(old.values()):
        with step("Clearing the old relations", sum(old.values())) as advance:
            for name in filter(old.get, old):
                graph.write_in_batches(statement("relations/clear", MENTIONED=name))
                advance(old[name])
    state.OWN_TYPES.put(graph.project, own)


def _build_built_in(
    graph: Graph, known: Sequence[Relation], settings: Settings, starts_empty: bool
) -> dict[str, LeftOut]:
    readers = max(1, SESSIONS - starts_empty)  # if all is written anew, the writer needs a core of its own
    ids = sorted(graph.read(statement("relations/accounts"))[0]["ids"])
    stored_as = {key: relation.stored_as for relation in COUNTED for key in (relation.made_from, relation.name)}
    count = partial(graph.write, statement("relations/counted"), stored_as=stored_as, **settings.period.parameters())
    shared = [relation for relation in known[: len(RELATIONS)] if not relation.directed]
    with step("Projecting", len(ids) * (1 + len(shared))) as advance, _writer(advance) as submit:
        for batch in batches(ids, ACCOUNTS_PER_WRITE):
            submit(partial(count, ids=batch), len(batch))
        return {each.name: _build_shared(graph, each, ids, settings, readers, submit) for each in shared}


def _build_own(graph: Graph, relation: Relation, settings: Settings) -> dict[str, LeftOut]:
    from cypher.relations.pairs import read_pairs, write_pairs  # NumPy, which most users of this module never need

    ids, text = sorted(graph.read(statement("accounts/ids"))[0]["ids"]), definitions.text_of(relation)
    try:
        definitions.require_read_only(graph, text)
        if not relation.directed:
            with step(f"Projecting {relation.name}", len(ids)) as advance, _writer(advance) as submit:
                return {relation.name: _build_shared(graph, relation, ids, settings, SESSIONS, submit)}
        with step(f"Reading {relation.name}"):
            edges = read_pairs(graph, text, ids, settings.period, SESSIONS)
        with step(f"Projecting {relation.name}", len(edges)) as advance:
            write_pairs(graph, relation, edges, ids, advance)
        return {}
    except FlocklensError as error:
        if isinstance(error, Stopped) or not relation.query:
            raise
        remedy = Remedy(("cypher", "define", relation.name, "--remove"), "to remove it, or define it again")
        cause = error.message.after(f"The relation {relation.name} can't be built. ").cause
        raise FailedRelation(*cause, remedy=remedy) from error


def _build_shared(
    graph: Graph, relation: Relation, ids: list[str], settings: Settings, readers: int, submit: Submit
) -> LeftOut:
    from cypher.pmi import MeanPmi  # imports NumPy too

    pmi = MeanPmi(graph, ids, relation, settings, readers)
    for part in pmi.strongest_pairs():
        submit(partial(pmi.write, part), len(part.accounts))
    return pmi.left_out()


@contextmanager
def _writer(advance: Advance) -> Iterator[Submit]:
    """Two sessions that write relationships between users deadlock. So one thread does all such writing.

    Meanwhile the other sessions rank pairs, which reads nothing that the writer changes.
    """
    writer, jobs = ThreadPoolExecutor(1), list[Future[Any]]()

    def submit(write: Callable[[], Any], accounts: int) -> None:
        jobs.append(writer.submit(write))
        jobs[-1].add_done_callback(lambda _: advance(accounts))

    try:
        yield submit
        for job in jobs:
            job.result()
    finally:
        writer.shutdown(cancel_futures=True)
