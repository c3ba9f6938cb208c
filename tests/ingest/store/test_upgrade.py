"""tests/stored/format-1-misread.backup is release 0.1's project of three misread files and a few links."""

import json
import shutil

from cypher import labels
from cypher.graph import Graph
from cypher.labels import audits
from cypher.project import FORMAT_VERSION, Project, backup, state
from cypher.schema import RELATIONSHIPS
from ingest import loader, store
from tests.samples import ROOT, command, dump, wipe

STORED, MISREAD = ROOT / "tests" / "stored", ROOT / "tests" / "ingest" / "misread"


def as_release_one_left_it(graph, folder):
    """The stored project, and its graph written to the tests' server."""
    backup.restore(STORED / "format-1-misread.backup", folder)
    project, stored = Project(folder), json.loads((STORED / "format-1-misread-graph.json").read_text())
    for label, properties in stored["nodes"]:
        times = [key for key in properties if key.endswith("_at")]
        graph.write(
            f"CREATE (n:{label}) SET n = $p" + "".join(f", n.{key} = datetime($p.{key})" for key in times), p=properties
        )
    for name, source, target in stored["edges"]:
        start, end = RELATIONSHIPS[name]
        query = f"MATCH (a:{start} {{id: $a}}), (b:{end}) WHERE coalesce(b.id, b.tag) = $b CREATE (a)-[:{name}]->(b)"
        graph.write(query, a=source, b=target)
    state.GRAPH.put(project, graph.identity())
    state.CLAIMED.put(project, True, graph.identity())
    return project


def test_a_graph_of_format_1_is_upgraded_in_place_to_what_a_rebuild_gives(graph, tmp_path):
    project = as_release_one_left_it(graph, tmp_path / "old")
    before, where = labels.read(project, "bot"), ("--project", project.path)
    assert (len(dump(graph)["Url"]), project.format_version) == (5, 1)
    assert "earlier format" in command("cypher", "run", "RETURN 1", *where).stderr
    command("ingest", "load", *where)
    upgraded = dump(graph)
    assert {link["url"] for link in upgraded["Url"].values() if "youtu" in link["url"]} == {"https://youtu.be/X"}
    assert not [link for link in upgraded["Url"].values() if "twitter_link" in link["url"]]
    assert {node["platform"] for label in ("User", "Tweet") for node in upgraded[label].values()} == {"x", "bluesky"}
    assert (Project(project.path).format_version, labels.read(project, "bot")) == (FORMAT_VERSION, before)
    wipe(graph)
    command("ingest", "load", *where)
    assert dump(graph) == upgraded


def test_a_file_given_again_replaces_its_old_reading_and_labels_follow_the_accounts(graph, tmp_path):
    project = as_release_one_left_it(graph, tmp_path / "old")
    assert labels.read(project, "bot").agreed() == {"x82001": "bot", "@ft_ana": "human", "@handle.invalid": "bot"}
    names = ("rtweet_x_ids.csv", "fivethirtyeight.csv", "handle_invalid.csv")
    files = [shutil.copy(MISREAD / name, tmp_path) for name in names]
    assert {report.status for report in loader.load(project, files)} == {"loaded"}
    with Graph(project) as old:
        # @handle.invalid was three strangers, so its label is none of theirs.
        assert old.user_property("label_bot") == {"82001": "bot", "86001": "human"}
    found = dump(graph)
    assert not [id for id in (*found["User"], *found["Tweet"]) if id.startswith(("x", "@ft_", "@handle"))]
    assert "82001" in audits.sample(project, *audits.listed(project))
    assert {report.status for report in loader.load(project, files)} == {"already loaded"}
    assert len(project.loads()) == 4
    wipe(graph)
    loader.load(project, [])
    assert dump(graph) == found


def test_a_missing_table_is_made_and_a_missing_column_is_null(tmp_path):
    backup.restore(STORED / "format-1.backup", tmp_path / "old")
    with Project(tmp_path / "old").database() as db:
        db.execute("DROP TABLE copies")
    project = Project(tmp_path / "old")
    assert [copy.kind for copy in project.copies()] == ["model"]
    with store.engine(project) as (db, _):
        store.attach(db, project, "old", list(store.summaries(project)))
        assert db.execute("SELECT count(*) FILTER (collected), count(pages) FROM old_posts").fetchall() == [(300, 0)]
