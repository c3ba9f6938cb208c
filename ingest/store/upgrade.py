"""Takes a project of format 1 to format 2: first its records, then its graph. Each step can be repeated."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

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


def records(project: Project) -> None:
    """Posts get their new fields, and their links are read by today's rules. Labels, audits and models need nothing."""
    with project.lock():
        if project.format_version == FORMAT_VERSION and not state.UPGRADING.get(project):
            return
        damaged = integrity.damaged(project)  # these are mended by loading their files again
        with project.database() as db:
            state.UPGRADING.put(db, True)
            state.LOAD_ENDING.put(db, True)
            for digest in store.summaries(db).keys() - damaged.keys():
                state.CHECKSUMS.put(db, {}, digest)  # the next check takes them afresh
        project.mark(FORMAT_VERSION)
        parts = [part for part in project.path.glob("records/*/posts-*") if part.parent.stem not in damaged]
        with step("Upgrading the records", len(parts)) as advance:
            for part in parts:
                _upgrade_posts(part)
                advance(1)


def _upgrade_posts(path: Path) -> None:
    if "pages" in pq.read_schema(path).names:
        return
    table = pq.read_table(path)
    urls = [old and [url for url, _ in map(entities.link, old) if url] for old in table["urls"].to_pylist()]
    columns = {name: table[name] if name in table.schema.names else pa.nulls(len(table)) for name in Post._fields}
    columns |= {"urls": urls, "pages": [some and list(map(entities.page, some)) for some in urls]}
    with writing(path) as staged:
        pq.write_table(pa.table(columns, schema(Post)), staged, compression="zstd", write_statistics=False)


def graph(graph: Graph) -> None:
    """In place, so that results, the ids of clusters, and what users wrote on accounts and tweets all stay."""
    project = graph.project
    if not state.UPGRADING.get(project):
        return
    if digests := store.in_graph(project):
        if saved := own_writes.save(graph):
            say(f"Links are made anew. A copy of all that you had added to the graph is in {saved}")
        state.revise(state.DATA_REVISION, project)
        graph.write_in_batches(statement("load/upgrade_platforms"))
        graph.write_in_batches(statement("load/upgrade_links"))
        with store.engine(project) as (db, _):
            with step("Merging", 1) as advance:
                merge.merge_all(db, project, digests, advance)
            for table in (*NODE_KEYS, *(f"rel_{name}" for name in RELATIONSHIPS)):
                db.execute(f"CREATE VIEW old_{table} AS FROM new_{table} WHERE {table not in ('Url', 'rel_LINKS_TO')}")
            bolt.write_changes(db, graph)
    state.UPGRADING.put(project, False)
