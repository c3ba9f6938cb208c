"""Brings the graph into line with the project's records, by the bulk importer or over Bolt."""

from functools import partial

from cypher import labels, results
from cypher.errors import FlocklensError
from cypher.graph import Graph, external_uri
from cypher.progress import say, step
from cypher.project import Project
from cypher.server import LocalServer
from cypher.statements import statement
from cypher.status import ensure_schema
from ingest import bolt, bulk, matching, merge, store


def synchronise(project: Project) -> None:
    """Write every batch that has not wholly reached the graph. A file counts as loaded only after that."""
    with project.lock():
        imported = _claim_graph(project) and not external_uri()
        if imported:
            _import(project)
        with Graph(project) as graph:
            project.put("graph", graph.identity())
            ensure_schema(graph)
            # Oldest first, each on its own: a half-written batch must be finished by the same difference.
            for batch in store.waiting(project):
                project.revise("data")
                with store.engine(project) as (db, _):
                    with step("Merging"):
                        merge.merge_changes(db, project, store.in_graph(project), batch)
                    bolt.write_changes(db, graph)
                store.mark_in_graph(project, batch)
            labels.resolve_handles(project, partial(matching.handle_holders, project))
            for task in labels.tasks(project):
                labels.publish(graph, task)
            for sentence in results.out_of_date(graph):
                say(sentence)


def _claim_graph(project: Project) -> bool:
    """Check that the ledger speaks of this graph, start over if it does not, and say whether the graph is empty."""
    if not external_uri() and not LocalServer(project).has_database:
        store.start_over(project)
        return True
    with Graph(project) as graph:
        size = graph.read(statement("store/size"))[0]
        known = project.get("graph") == graph.identity()
    if size["ours"] and not known and external_uri():
        raise FlocklensError(
            f"The database at {graph.uri} has User or Tweet nodes that this project did not write. "
            "Use the project that loaded them, or an empty database."
        )
    if not size["nodes"] or not known:
        store.start_over(project)
    return not size["nodes"]


def _import(project: Project) -> None:
    digests = [digest for batch in store.waiting(project) for digest in batch]
    project.revise("data")
    with project.scratch() as folder:
        with store.engine(project) as (db, _), step("Merging"):
            merge.merge_all(db, project, digests)
            arguments = bulk.write_tables(db, folder)
        with step("Importing"):
            LocalServer(project).bulk_import(folder, arguments)
    # No id is known until the server has started. Should that fail, the next load writes everything over Bolt.
    project.put("graph", None)
    store.mark_in_graph(project, digests)
