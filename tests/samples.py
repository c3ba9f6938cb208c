"""Made-up records in each format, and ways to look at a graph."""

import io
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib.metadata import entry_points
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from cypher.project import Project
from cypher.query.analyst import plain
from cypher.schema import RELATIONSHIPS
from ingest import store
from ingest.files import inputs
from ingest.options import Options
from ingest.parse.chunks import TABLES
from ingest.parse.sources import Source, read_files
from ingest.store import merge

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
needs_real_data = pytest.mark.skipif(not SHARED.is_dir(), reason="the real samples are not in ../shared")


def user(id, handle=None, **fields):
    return {"id_str": str(id), "screen_name": handle or f"user{id}", "followers_count": 1} | fields


def tweet(id, author, text="hello", day=1, **fields):
    """An API v1.1 tweet. Without `entities`, they come from the text."""
    author = author if isinstance(author, dict) else user(author)
    return {
        "id_str": str(id),
        "user": author,
        "text": text,
        "created_at": f"Mon Jan {day:02} 12:00:00 +0000 2024",
    } | fields


def archived(id, author, name, text, link=None):
    """A record of the congresstweets archive."""
    link = f"https://www.twitter.com/{link or f'{name}/statuses/{id}'}"
    return {"id": str(id), "user_id": str(author), "screen_name": name, "time": "2020-10-01T22:19:25-04:00"} | {
        "link": link,
        "text": text,
        "source": "Phone",
    }


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def read(path, **options):
    """The tables of records that a file gives, and its rejects."""
    with tempfile.TemporaryDirectory() as scratch:
        found = [file for file in inputs.expand([path]) if file.kind not in ("stray", "damaged")]
        sources = [Source(file, Path(scratch) / str(number)) for number, file in enumerate(found)]
        read_files(sources, Options(**options))
        tables = {
            name: [row for part in sorted(Path(scratch).glob(f"*/{name}-*")) for row in pq.read_table(part).to_pylist()]
            for name in TABLES
        }
    return tables, [(line, str(why)) for source in sources for line, why in source.outcome.rejects]


def merged(folder, *paths, **options):
    """The graph that files give, as sets of rows, without Neo4j."""
    project = Project(Path(tempfile.mkdtemp(dir=folder)))
    sources = [Source(file, store.folder(project, str(number))) for number, file in enumerate(inputs.expand(paths))]
    read_files(sources, Options(**options))
    assert [source.unrecognised or source.outcome.rejects for source in sources] == [[]] * len(sources)
    with store.engine(project) as (db, _):
        merge.merge_all(db, project, [source.folder.name for source in sources])
        found = {
            name: {row["id"]: row for row in db.table(f"new_{name}").to_arrow_table().to_pylist()}
            for name in ("User", "Tweet", "Url")
        }
        found |= {name: set(db.table(f"new_rel_{name}").fetchall()) for name in RELATIONSHIPS}
        found["labels"] = set(db.table("new_labels").fetchall())
    urls = found.pop("Url")
    return found | {"LINKS_TO": {(tweet, urls[id]["url"]) for tweet, id in found["LINKS_TO"]}}


def wipe(graph):
    with graph.driver.session() as session:  # past the gateway, which would refuse another project's nodes
        session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS").consume()


class Checkpoint:
    """A project and its graph as they are now. Going back to it is quicker than loading and analysing again."""

    def __init__(self, graph):
        self.graph, self.records = graph, sqlite3.connect(":memory:")
        with graph.project.database() as db:
            db.backup(self.records)
        self.files = {path: path.read_bytes() for path in self._files()}
        self.nodes = graph.read("MATCH (n) RETURN labels(n) AS labels, collect([elementId(n), properties(n)]) AS rows")
        self.edges = graph.read(
            "MATCH (a)-[r]->(b) RETURN type(r) AS type, collect([elementId(a), elementId(b), properties(r)]) AS rows"
        )

    def _files(self):
        """Without the database and the locks, which a running dashboard may have open."""
        found = (path for path in self.graph.project.path.rglob("*") if path.is_file())
        return [path for path in found if not path.name.startswith("project.") and not path.name.endswith(".lock")]

    def restore(self):
        graph, ids = self.graph, {}
        with graph.project.database() as db:
            self.records.backup(db)
        for path in self._files():
            path.unlink(missing_ok=True)
        for folder in sorted(graph.project.path.glob("*/**/"), reverse=True):
            if not any(folder.iterdir()):
                folder.rmdir()
        for path, content in self.files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        wipe(graph)
        for labels, rows in (group.values() for group in self.nodes):
            query = f"UNWIND $rows AS row CREATE (n:{':'.join(labels)}) SET n = row[1] RETURN row[0], elementId(n)"
            ids.update(row.values() for row in graph.write(query, rows=rows))
        for name, rows in (group.values() for group in self.edges):
            graph.write(
                f"""UNWIND $rows AS row MATCH (a) WHERE elementId(a) = row[0] MATCH (b) WHERE elementId(b) = row[1]
                    CREATE (a)-[r:{name}]->(b) SET r = row[2]""",
                rows=[[ids[a], ids[b], properties] for a, b, properties in rows],
            )


def nodes(graph, label):
    return {
        row["key"]: plain(row["n"])
        for row in graph.read(f"MATCH (n:{label}) RETURN coalesce(n.id, n.tag) AS key, n {{.*}} AS n")
    }


def edges(graph, name):
    query = f"MATCH (a)-[:{name}]->(b) RETURN a.id AS a, coalesce(b.tag, CASE WHEN b:Url THEN b.url END, b.id) AS b"
    return sorted((row["a"], row["b"]) for row in graph.read(query))


def dump(graph):
    """Everything in the graph, in a form that can be compared."""
    found = {label: nodes(graph, label) for label in ("User", "Tweet", "Hashtag", "Url", "Item")}
    query = "MATCH (a)-[r]->(b) RETURN [type(r), a.id, coalesce(b.id, b.tag)] AS edge"
    return found | {"edges": sorted(row["edge"] for row in graph.read(query))}


def text_of(paths):
    """All the text in these files, with the cells of any workbook."""
    import openpyxl

    def text(path):
        if path.suffix != ".xlsx":
            return path.read_text()
        return " ".join(str(cell) for sheet in openpyxl.load_workbook(path) for row in sheet.values for cell in row)

    return " ".join(map(text, paths))


def report_section(graph, kind):
    """The HTML of a finding's part of the report."""
    from analytics.report import environment

    (section,) = kind.sections(graph)
    return environment().get_template(section.template).module.section(section.finding, **section.values)


def command(script, *arguments, check=True):
    """Runs a console script's entry point in this process, which spares it seconds of imports.

    It must succeed, or with `check=False` fail. An error that would end in a traceback is raised.
    """
    (entry,) = entry_points(group="console_scripts", name=script)
    line, returncode = [script, *map(str, arguments)], 0
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with _as_a_process(line), redirect_stdout(stdout), redirect_stderr(stderr):
        try:
            sys.exit(entry.load()())
        except SystemExit as end:
            returncode = end.code or 0
            if not isinstance(returncode, int):
                print(returncode, file=stderr)
                returncode = 1
    said = (io.StringIO(stream.buffer.getvalue().decode(), newline=None).read() for stream in (stdout, stderr))
    return _checked(subprocess.CompletedProcess(line, returncode, *said), check)


@contextmanager
def _as_a_process(line):
    """Gives a command its arguments and an empty input, and undoes what would have ended with its process."""
    environment, modules = dict(os.environ), set(sys.modules)
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "argv", line)
            patch.setattr(sys, "stdin", io.StringIO())
            patch.setattr(sys, "excepthook", sys.excepthook)  # Typer sets its own
            yield
    finally:
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)
        # A command may bar an import with None. Real imports stay, since compiled modules can't be loaded twice.
        for name in sys.modules.keys() - modules:
            if sys.modules[name] is None:
                del sys.modules[name]


def command_in_a_process(script, *arguments, check=True):
    """`command` by the installed script, for where a process of its own is the point."""
    line = [Path(sys.executable).with_name(script), *map(str, arguments)]
    return _checked(subprocess.run(line, capture_output=True, encoding="utf-8", input=""), check)


def _checked(done, check):
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == check, done.stdout + done.stderr
    return done
