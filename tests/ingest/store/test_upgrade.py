"""tests/stored/format-1-misread.backup is release 0.1's project of three misread files and a few links."""

import gzip
import json
import os
import shutil
import zipfile
from datetime import datetime

from analytics import audit
from analytics.clusters import names as cluster_names
from analytics.dataset import read_export
from analytics.training import saved, scoring
from cypher import labels
from cypher.graph import Graph
from cypher.labels import audits
from cypher.project import FORMAT_VERSION, Project, backup, state
from cypher.results import ledger
from cypher.schema import RELATIONSHIPS
from ingest import loader, store
from ingest.store.accounting import Rows
from tests.samples import ROOT, command, dump, tweet, wipe, write_lines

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


def as_format_2_left_it(graph, folder):
    """A synthetic project with every kind of result, two tables that count from 1, and a Mastodon direct message."""
    backup.restore(STORED / "format-2.backup", folder)
    project, stored = Project(folder), json.loads(gzip.decompress((STORED / "format-2-graph.json.gz").read_bytes()))
    nodes = [
        [labels, {key: datetime.fromisoformat(value) if key.endswith("_at") else value for key, value in found.items()}]
        for labels, found in stored["nodes"]
    ]
    graph.write(
        """UNWIND $nodes AS node CREATE (n:$(node[0])) SET n = node[1] WITH collect(n) AS made
           UNWIND $edges AS edge WITH edge, made[edge[1]] AS a, made[edge[2]] AS b
           CREATE (a)-[r:$(edge[0])]->(b) SET r = edge[3]""",
        nodes=nodes,
        edges=stored["edges"],
    )
    state.GRAPH.put(project, graph.identity())
    state.CLAIMED.put(project, True, graph.identity())
    return project


def test_a_project_of_format_2_is_upgraded_whole_and_its_mixed_posts_are_told_apart(graph, tmp_path):
    project = as_format_2_left_it(graph, tmp_path / "old")

    def kept():
        with Graph(project) as old:
            properties = {key: old.user_property(key) for key in ("pred_bot", "pred_dam", "ring", "signs")}
            results = sorted(result.key for result in ledger.in_graph(old))
            found = old.user_property("cluster"), cluster_names.read(project)[1]
        return labels.read(project, "bot").votes, audits.listed(project), properties, results, found

    before, posts = kept(), dump(graph)["Tweet"]
    assert (project.format_version, len(before[0]), len(before[3]), before[4][1]) == (2, 100, 7, "Valley")
    loader.load(project, [])
    assert (Project(project.path).format_version, kept()) == (FORMAT_VERSION, before)
    upgraded = dump(graph)
    assert sum("label_bot" in user for user in upgraded["User"].values()) == 100
    assert audit.report(project, *audits.listed(project))["labelled"] == 20
    assert posts.keys() - upgraded["Tweet"].keys() == {"1", "2", "3"}
    authors = {upgraded["Tweet"][b].get("text"): a for name, a, b in upgraded["edges"] if name == "POSTED" and "~" in b}
    assert (len(authors), authors["Who left the gate to the marsh open"]) == (6, "@jan_2")

    assert any("PRIVATE" in post.get("text", "") for post in upgraded["Tweet"].values())
    loader.load(project, [MISREAD / "mastodon_stream.jsonl"])
    assert not any("PRIVATE" in post.get("text", "") for post in dump(graph)["Tweet"].values())

    (tmp_path / "again.csv").write_text("user_id,text\n9000000119,By the forgotten account\n7,By another")
    assert loader.load(project, [tmp_path / "again.csv"]).rows == Rows(2, new_posts=1, passed_over=1)
    with zipfile.ZipFile(STORED / "format-2-export.zip") as archive:
        archive.extractall(tmp_path / "export")
    model = saved.load(project.model_folder("bot"))
    scores = scoring.score(model, read_export(tmp_path / "export"))[0]
    assert sorted(scores["prediction"]) == sorted(before[2]["pred_bot"].values())


def test_links_are_made_anew_only_where_todays_rules_differ(graph, tmp_path, monkeypatch):
    def upgraded():
        state.UPGRADING.put(graph.project, True, ":links")
        loader.load(graph.project, [])
        return len(dump(graph)["Url"]), state.DATA_REVISION.get(graph.project)

    posts = [tweet(1, 1, "https://t.me/Marsh/1"), tweet(2, 1, "https://t.me/s/marsh/1")]
    with monkeypatch.context() as earlier:
        earlier.setattr("ingest.fields.entities.page", lambda url: url.removeprefix("https://"))
        loader.load(graph.project, [write_lines(tmp_path / "a", posts)])
    before = len(dump(graph)["Url"]), state.DATA_REVISION.get(graph.project)
    after = upgraded()
    assert (before[0], after[0], before[1] != after[1], upgraded()) == (2, 1, True, after)


def test_a_file_of_private_messages_alone_is_unloaded_when_it_is_given_again(graph, tmp_path):
    (file := tmp_path / "messages.csv").write_text("id,username,text,visibility\n1,ana,Low tide at four,public")
    loader.load(graph.project, [file])
    with graph.project.database() as db:  # as if an earlier release had loaded a private row
        db.execute("UPDATE loads SET summary = json_set(summary, '$.reader', 2)")
    file.write_text(file.read_text().replace("public", "direct"))
    os.utime(file, (0, 0))
    assert "private messages" in command("ingest", "load", file, check=False).stderr
    assert (graph.project.loads(), dump(graph)["Tweet"]) == ([], {})
