"""Builds the user-to-user relations. The counting and the PMI are in queries/relations; this deals out the work."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from cypher.graph import SESSIONS, Graph, Row, batches, in_parallel
from cypher.graph.indexes import ensure_schema
from cypher.graph.statements import statement
from cypher.output.progress import Advance, step
from cypher.period import Period
from cypher.project import Project, state
from cypher.results import ledger
from cypher.results.records import LeftOut, ProjectionReport, Relations, Settings
from cypher.schema import COUNTED, RELATIONS, RELATIONSHIPS, SHARED, Relation

ACCOUNTS_A_WRITE = 1000
PAIRS_A_WRITE = 20_000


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
    project = graph.project
    is_chosen = settings == state.CHOSEN_SETTINGS.get(project)
    sources = ledger.sources(graph, "data", "bounds", "period" if is_chosen else None)
    ledger.keep(project, Relations(ProjectionReport(settings, {}, {}), sources=sources, unfinished=True))
    ensure_schema(graph)
    old = graph.relationship_counts()
    with step("Clearing the old relations", sum(old[relation.stored_as] for relation in COUNTED + SHARED)) as advance:
        for relation in COUNTED + SHARED:
            graph.write_in_batches(statement("relations/clear", MENTIONED=relation.stored_as))
            advance(old[relation.stored_as])
    authors = dict(sorted(graph.read(statement("accounts/authors"))[0]["authors"]))
    with step("Projecting", len(authors) * len(COUNTED + SHARED)) as advance:
        left_out = _build(graph, authors, settings, advance)
    counts = graph.relationship_counts()
    report = ProjectionReport(settings, {relation.name: counts[relation.stored_as] for relation in RELATIONS}, left_out)
    ledger.keep(project, Relations(report, sources=sources))
    if is_chosen:  # a refresh compares with these, and not with some period's
        state.CHOSEN_EDGES.put(project, report.edges)
    return report


def _build(graph: Graph, authors: dict[str, str], settings: Settings, advance: Advance) -> dict[str, LeftOut]:
    # Two sessions that write relationships between users deadlock. So one thread does all such writing, while the
    # other sessions rank pairs, which reads nothing that the writer changes.
    ids, nodes = list(authors), np.array(list(authors.values()), object)
    prepared = {relation: _prepare(graph, ids, relation, settings) for relation in SHARED}
    writer, accounts_cut = ThreadPoolExecutor(1), Counter[Relation]()
    try:
        jobs: list[Future[Any]] = []
        for relation in COUNTED:
            name = "relations/mention" if relation.name == "mention" else "relations/reference"
            query = statement(name, REPLIES_TO=relation.made_from, REPLIED=relation.stored_as)
            for batch in batches(ids, ACCOUNTS_A_WRITE):
                jobs.append(writer.submit(graph.write, query, ids=batch, **settings.period.parameters()))
                jobs[-1].add_done_callback(partial(lambda size, _: advance(size), len(batch)))
        for relation, (accounts, _) in prepared.items():
            for pairs, share, cut in _strongest_pairs(graph, accounts, relation, settings.top_k or len(ids)):
                accounts_cut[relation] += cut
                jobs.append(writer.submit(_write_pairs, graph, nodes, relation, pairs))
                jobs[-1].add_done_callback(partial(lambda size, _: advance(size), share * len(ids)))
        for job in jobs:
            job.result()
    finally:
        writer.shutdown(cancel_futures=True)
    for relation in SHARED:
        graph.write_in_batches(_for_kind("pmi_tidy_entities", relation))
    graph.write_in_batches(statement("relations/pmi_tidy_users"))
    return {
        relation.name: replace(left_out, accounts_cut_to_top_k=accounts_cut[relation])
        for relation, (_, left_out) in prepared.items()
    }


def _for_kind(name: str, relation: Relation) -> str:
    return statement(
        f"relations/{name}",
        TAGGED=relation.made_from,
        Hashtag=RELATIONSHIPS[relation.made_from][1],
        CO_HASHTAG=relation.stored_as,
        pmi_hashtag=f"pmi_{relation.name}",
    )


def _prepare(graph: Graph, ids: list[str], relation: Relation, settings: Settings) -> tuple[list[Any], LeftOut]:
    """Steps 1 and 2 of mean PMI. Returns each account's number and entities, and what --max-users left out."""

    period = settings.period.parameters()

    def count(first: int) -> list[Any]:
        batch = ids[first : first + ACCOUNTS_A_WRITE]
        return graph.write(_for_kind("pmi_count", relation), ids=batch, first=first, **period)[0]["accounts"]

    accounts = sorted(chain.from_iterable(in_parallel(count, range(0, len(ids), ACCOUNTS_A_WRITE))), key=_position)
    total = sum(len(entities) for _, entities in accounts)
    with graph.session(write=True) as session:
        (row,) = session.run(_for_kind("pmi_members", relation), period, total=total, max_users=settings.max_users)
    return accounts, LeftOut(row["popular"], row["most_popular"])


def _position(account: list[Any]) -> int:
    return account[0] % 2**32


def _strongest_pairs(
    graph: Graph, accounts: list[Any], relation: Relation, top_k: int
) -> Iterator[tuple[np.ndarray, float, int]]:
    """Batches of rows (i, j, shared, weight), once a pair, with `i < j` positions among the sorted ids.

    Each comes with its share of the work, and the number of its accounts that had more pairs.
    """
    query = _for_kind("pmi_rank", relation)

    def rank(batch: Sequence[Any]) -> tuple[Row, float]:
        return graph.read(query, accounts=batch, top_k=top_k)[0], len(batch) / len(accounts)

    # For each account, the earlier accounts that chose it. Those pairs are written already.
    chosen_by: dict[int, list[int]] = defaultdict(list)
    work = batches(accounts, max(10, min(2000, PAIRS_A_WRITE // top_k)))
    for row, share in in_parallel(rank, work, max(1, SESSIONS - 1)):  # one core is the writer's
        new, current, written = [], -1, set[int]()
        for i, j in zip(row["i"], row["j"], strict=True):
            if i != current:
                current, written = i, set(chosen_by.pop(i, ()))
            if j > i:
                chosen_by[j].append(i)
            new.append(j not in written)
        pairs = np.array([row["i"], row["j"], row["shared"], row["weight"]], np.float64).T[np.array(new, bool)]
        pairs[:, :2].sort(axis=1)
        yield pairs, share, row["cut"]


def _write_pairs(graph: Graph, nodes: np.ndarray, relation: Relation, pairs: np.ndarray) -> None:
    i, j, shared = pairs[:, :3].astype(np.int64).T
    columns = {"a": nodes[i], "b": nodes[j], "shared": shared, "weight": pairs[:, 3]}
    graph.write(_for_kind("pmi_write", relation), **{name: column.tolist() for name, column in columns.items()})
