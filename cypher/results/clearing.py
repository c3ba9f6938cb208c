"""Clears the results that may quote a post or name an account, when posts are unloaded or accounts are forgotten.

A cleared result keeps its options, so that a refresh can make it again.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from sqlite3 import Connection

from cypher.graph import Graph
from cypher.graph.found import remove_nodes
from cypher.project import Project, state
from cypher.project.files import remove
from cypher.results import ledger
from cypher.results.records import Result


def before_unloading(project: Project) -> None:
    """Clear the results and caches that may quote posts, and discard any result that is being made."""
    with project.database() as db:
        state.revise(state.ERASURE, db)
        for kind in (kind for kind in ledger.kinds() if kind.QUOTES_POSTS):
            _clear(db, kind, lambda _: False, lambda _: False)
    for path in (*project.snapshots(), *project.path.glob("results/*.parquet")):
        with suppress(PermissionError):  # on Windows a page may have the file open. Nothing will read it again.
            remove(path)


def before_forgetting(
    db: Connection, is_removed_folder: Callable[[str], bool], names_erased_account: Callable[[str], bool]
) -> None:
    """Remove from every result what it says about accounts."""
    for kind in ledger.kinds():
        if kind.COMMAND or kind.QUOTES_POSTS:
            _clear(db, kind, is_removed_folder, names_erased_account)
        kind.erase_notes(db, names_erased_account)


def in_graph(graph: Graph) -> None:
    """Remove what cleared results wrote, if it may quote posts. Groups' ids stay, for the next result to reuse."""
    for result in ledger.in_graph(graph):
        if result.cleared and result.QUOTES_POSTS and result.properties and not result.KEEPS_IDS:
            graph.replace_on_users(result.properties, {})
        if result.cleared and result.NODES:
            remove_nodes(graph, result.NODES)


def _clear(
    db: Connection,
    kind: type[Result],
    is_removed_folder: Callable[[str], bool],
    names_erased_account: Callable[[str], bool],
) -> None:
    for name in ledger.names(db, kind):
        result = None if kind.IS_DERIVED else ledger.stored(db, kind, name)
        if not result or ((folder := result.needs_folder()) and is_removed_folder(folder)):
            ledger.drop(db, kind, name)
            continue
        if (scope := result.scope) and names_erased_account(scope.query or scope.file or ""):
            scope = scope.without_origin()
        ledger.keep(db, replace(result.emptied(), scope=scope, unfinished=True, cleared=True))
