"""Takes a project of an earlier format to today's: first its records, then its graph.

A new table of the database needs no step, nor does a new field of a record.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from cypher import labels
from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.output.progress import say, step
from cypher.project import FORMAT_VERSION, Project, integrity, state
from cypher.project.files import writing
from cypher.schema import NODE_KEYS, RELATIONSHIPS
from ingest import store
from ingest.fields import entities
from ingest.parse.chunks import schema
from ingest.records import Post
from ingest.store import bolt, merge
from ingest.undo import own_writes


@dataclass(frozen=True)
class Step:
    """One change of the stored format. Both parts must be safe to repeat, since a command may be killed."""

    version: int  # projects of an earlier format take this step
    name: str  # under which the project notes that it has yet to take it
    records: Callable[[Path], None] | None = None  # changes one file's folder of records
    # Changes the graph in place, given the files that it holds. Results and the user's own properties stay.
    graph: Callable[[Graph, list[str]], None] | None = None


def records(project: Project) -> None:
    """Note which steps the project needs, and upgrade its records."""
    with project.lock():
        if project.format_version == FORMAT_VERSION and not _pending(project):
            return
        damaged = integrity.damaged(project)  # these are mended by loading their files again
        with project.database() as db:
            for each in STEPS:
                if each.version > project.format_version:
                    state.UPGRADING.put(db, True, each.name)
            state.LOAD_ENDING.put(db, True)
        project.mark(FORMAT_VERSION)
        for change in [each.records for each in _pending(project) if each.records]:
            with project.database() as db:
                for digest in store.summaries(db).keys() - damaged.keys():
                    state.CHECKSUMS.put(db, {}, digest)  # the next check takes them afresh
            folders = [folder for folder in project.path.glob("records/*") if folder.stem not in damaged]
            with step("Upgrading the records", len(folders)) as advance:
                for folder in folders:
                    change(folder)
                    advance(1)


def graph(graph: Graph) -> None:
    """Upgrade the graph by each step that the project still needs."""
    for each in _pending(graph.project):
        if each.graph and (digests := store.in_graph(graph.project)):
            each.graph(graph, digests)
        state.UPGRADING.put(graph.project, False, each.name)


def skip_graph(project: Project) -> None:
    """A graph that was built anew needs no step."""
    for each in _pending(project):
        state.UPGRADING.put(project, False, each.name)


def _pending(project: Project) -> list[Step]:
    names = state.UPGRADING.names(project)
    return [each for each in STEPS if each.name in names]


def _read_links_again(folder: Path) -> None:
    for path in folder.glob("posts-*"):
        table = pq.read_table(path)
        urls = [old and [url for url, _ in map(entities.link, old) if url] for old in table["urls"].to_pylist()]
        columns = {name: table[name] if name in table.schema.names else pa.nulls(len(table)) for name in Post._fields}
        columns |= {"urls": urls, "pages": [some and list(map(entities.page, some)) for some in urls]}
        with writing(path) as staged:
            pq.write_table(pa.table(columns, schema(Post)), staged, compression="zstd", write_statistics=False)


def _write_platforms(graph: Graph, digests: list[str]) -> None:
    state.revise(state.DATA_REVISION, graph.project)
    graph.write_in_batches(statement("load/upgrade_platforms"))


def _write_links(graph: Graph, digests: list[str]) -> None:
    """Where today's rules give the links that the graph has, nothing changes and no result is outdated."""
    with store.engine(graph.project) as (db, _):
        with step("Merging", 1) as advance:
            merge.merge_all(db, graph.project, digests, advance)
        wanted = "SELECT id, domain, count(*) FROM new_Url JOIN new_rel_LINKS_TO ON target = id GROUP BY ALL"
        held = {(row["id"], row["domain"], row["posts"]) for row in graph.read(statement("load/links"))}
        if held == set(db.execute(wanted).fetchall()):
            return
        if saved := own_writes.save(graph):
            say(f"Links are made anew. A copy of all that you had added to the graph is in {saved}")
        state.revise(state.DATA_REVISION, graph.project)
        graph.write_in_batches(statement("load/upgrade_links"))
        for table in (*NODE_KEYS, *(f"rel_{name}" for name in RELATIONSHIPS), "ties"):
            db.execute(f"CREATE VIEW old_{table} AS FROM new_{table} WHERE {table not in ('Url', 'rel_LINKS_TO')}")
        bolt.write_changes(db, graph)


def _tell_posts_apart(graph: Graph, digests: list[str]) -> None:
    """Format 2 merged all posts with the same id. Where no two have one, nothing changes and no result is outdated."""
    with store.engine(graph.project) as (db, _):
        with step("Merging", 1) as advance:
            merge.merge_changes(db, graph.project, digests, digests, [], advance, old_is_told_apart=False)
        if db.execute("FROM moved_ids LIMIT 1").fetchall():
            if saved := own_writes.save(graph):
                say(f"Posts that shared an id are told apart. A copy of all that you had added is in {saved}")
            state.revise(state.DATA_REVISION, graph.project)
            bolt.write_changes(db, graph)


# In the order in which they are taken. Format 2 noted its one step without a name.
STEPS = (
    Step(2, "", graph=_write_platforms),
    Step(3, ":links", _read_links_again, _write_links),
    Step(3, ":identity", graph=_tell_posts_apart),
    Step(3, ":labels", graph=lambda graph, _: labels.outdate_recounted(graph.project)),
)
