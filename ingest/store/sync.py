"""Updates the graph from the project's records, by the bulk importer or over Bolt."""

from functools import partial
from itertools import accumulate

import pyarrow.parquet as pq

from cypher import labels
from cypher.errors import Stopped
from cypher.graph import Graph, external_uri
from cypher.graph.indexes import ensure_schema
from cypher.graph.statements import statement
from cypher.output.progress import say, step
from cypher.project import Project, hashes, integrity, state
from cypher.results import clearing, ledger
from cypher.server import LocalServer
from ingest import store
from ingest.store import bolt, bulk, edges, given, matching, merge, upgrade
from ingest.undo import erasing, purge

RESTARTS = 5  # how many restarts of a user's own server one load waits out
WORTH_IMPORTER = 10_000  # rows of records. Fewer cross Bolt sooner than the importer starts.


def synchronise(project: Project, quiet: bool = False) -> None:
    """Write every change that has not wholly reached the graph. A file counts as loaded only after that."""
    with project.lock():
        upgrade.records(project)
        hashes.salt(project)
        integrity.require_whole(project)
        if (removal := state.REMOVAL.get(project)) and removal.erases:
            purge.purge(project)
        if removal and removal.unloaded:
            clearing.before_unloading(project)
        if removal and removal.rebuilds:
            _discard_graph(project)
        if _claim_graph(project) and not external_uri() and _is_worth_importer(project):
            _import(project)
        with Graph(project) as graph:
            # The driver retries a transaction itself, but not one whose commit got no answer, or a change of schema.
            for attempts_left in range(RESTARTS if external_uri() else 0, -1, -1):
                try:
                    _write(graph)
                    break
                except Stopped as error:
                    if not attempts_left:
                        raise
                    say(f"{error} Trying again...")
                    graph.identity()  # which waits for the server
            for sentence in () if quiet or state.ERASURE_DUE.get(project) else ledger.warnings(graph):
                say(sentence)
        if state.ERASURE_DUE.get(project):
            if saved := erasing.commit(project, hashes.read(project)):
                say(f"What you had added to the graph is now in {saved}")
            synchronise(project, quiet=True)


def _write(graph: Graph) -> None:
    project = graph.project
    ensure_schema(graph)
    state.GRAPH.put(project, graph.identity())
    if (removal := state.REMOVAL.get(project)) and removal.written:
        store.finish_removal(project, removal)
    upgrade.graph(graph)
    # Oldest first, each on its own: a half-written change must be finished by the same difference.
    if removal := state.REMOVAL.get(project):
        old, out, rewritten = store.in_graph(project), removal.unloaded, removal.rewritten
        new = [f"{digest}.new" if digest in rewritten else digest for digest in old if digest not in out]
        changed = [*out, *removal.added, *(f"{digest}.changed" for digest in rewritten)]
        _change(graph, old, [*new, *removal.added], changed)
        store.finish_removal(project, removal)
    for batch in store.waiting(project):
        old = store.in_graph(project)
        _change(graph, old, [*old, *batch], batch)
        store.mark_in_graph(project, batch)
    folders = [store.folder(project, digest) for digest in store.in_graph(project)]
    state.LOADED_RELATIONS.put(project, edges.relations_in(folders))
    state.FEATURE_FILES.put(project, [folder.name for folder in folders if any(folder.glob("features-*"))])
    given.publish_features(graph)
    labels.resolve_handles(project, partial(matching.handle_holders, project))
    for task in {*labels.labelled_tasks(project), *state.UNPUBLISHED.names(project)}:
        labels.publish(graph, task)
    clearing.in_graph(graph)
    graph.set_on_users(state.CARRIED.get(project))
    with project.database() as db:
        state.CARRIED.put(db, {})
        state.LOAD_ENDING.put(db, False)


def _change(graph: Graph, old: list[str], new: list[str], changed: list[str]) -> None:
    state.revise(state.DATA_REVISION, graph.project)
    with store.engine(graph.project) as (db, _):
        with step("Merging", 1) as advance:
            merge.merge_changes(db, graph.project, old, new, changed, advance)
        bolt.write_changes(db, graph)


def _discard_graph(project: Project) -> None:
    if not external_uri():
        return LocalServer(project).discard()
    with Graph(project) as graph:
        return graph.write_in_batches(statement("load/discard"))


def _claim_graph(project: Project) -> bool:
    """Start over unless the project's loads went to this graph. Says whether the graph is empty."""
    if not external_uri() and not LocalServer(project).has_database:
        store.start_over(project)
        return True
    with Graph(project) as graph:
        size = graph.read(statement("database/size"))[0]
        identity = graph.identity()
        known = state.GRAPH.get(project) == identity
        if size["ours"] and not known and external_uri() and not state.CLAIMED.get(project, identity):
            raise graph.someone_elses()
    if not size["ours"] or not known:
        store.start_over(project)
    return not size["nodes"]


def _is_worth_importer(project: Project) -> bool:
    folders = (store.folder(project, digest) for batch in store.waiting(project) for digest in batch)
    sums = accumulate(pq.read_metadata(part).num_rows for folder in folders for part in folder.glob("*.parquet"))
    return any(rows >= WORTH_IMPORTER for rows in sums)


def _import(project: Project) -> None:
    digests = [digest for batch in store.waiting(project) for digest in batch]
    state.revise(state.DATA_REVISION, project)
    with project.scratch() as folder:
        with store.engine(project) as (db, _), step("Merging", 2) as advance:
            merge.merge_all(db, project, digests, advance)
            arguments = bulk.write_tables(db, folder, advance)
        LocalServer(project).bulk_import(folder, arguments)
    # No id is known until the server has started. Should that fail, the next load writes everything over Bolt.
    state.GRAPH.put(project, "")
    upgrade.skip_graph(project)
    store.mark_in_graph(project, digests)
