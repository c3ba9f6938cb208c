"""Made-up records in each format, and ways to look at a graph."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from cypher.analyst import plain
from cypher.project import Project
from cypher.schema import RELATIONSHIPS
from ingest import inputs, merge, store
from ingest.options import Options
from ingest.parsing import TABLES
from ingest.reading import Source, read_files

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
    return tables, [reject for source in sources for reject in source.outcome.rejects]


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
    found = {label: nodes(graph, label) for label in ("User", "Tweet", "Hashtag", "Url")}
    query = "MATCH (a)-[r]->(b) RETURN [type(r), a.id, coalesce(b.id, b.tag)] AS edge"
    return found | {"edges": sorted(row["edge"] for row in graph.read(query))}


def command(script, *arguments, check=True):
    done = subprocess.run(
        [Path(sys.executable).with_name(script), *map(str, arguments)], capture_output=True, text=True, input=""
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == check, done.stdout + done.stderr
    return done
