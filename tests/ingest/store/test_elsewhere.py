"""A user's own Neo4j, and a Dask cluster."""

import threading
from urllib.parse import urlsplit

import psutil
import pytest

from cypher import server as servers
from cypher import workers
from cypher.errors import FlocklensError
from cypher.graph import Graph, check_server
from cypher.output import progress
from cypher.project import Project
from cypher.projection import project_relations
from ingest import files, loader
from ingest.label_files import import_labels
from ingest.store import bolt
from tests.samples import command, dump, read, tweet, wipe, write_lines


def test_someone_elses_database_is_left_alone_by_every_writer(graph, tmp_path):
    graph.write("CREATE (:User {id: '1', theirs: true})-[:MENTIONED]->(:User {id: '2'})")
    before, other = dump(graph), Project(tmp_path / "other")
    (tmp_path / "labels.csv").write_text("user_id,label\n1,bot\n")
    for write in (
        lambda: loader.load(other, [write_lines(tmp_path / "a", [tweet(1, 1)])]),
        lambda: project_relations(Graph(Project(tmp_path / "third"))),
        lambda: import_labels(other, tmp_path / "labels.csv", "bot"),
    ):
        with pytest.raises(FlocklensError, match="did not write"):
            write()
    assert dump(graph) == before


@pytest.mark.slow
def test_a_routed_load_outlasts_a_restart_and_spares_others(graph, server, small_collection, tmp_path, monkeypatch):
    loader.load(graph.project, [small_collection])
    expected, port = dump(graph), urlsplit(graph.uri).port
    wipe(graph)
    graph.write("CREATE (:Theirs)")
    monkeypatch.setenv("NEO4J_URI", f"neo4j://127.0.0.1:{port}")
    monkeypatch.setattr(servers, "_free_ports", lambda count: [port, 0])
    monkeypatch.setattr(bolt, "ROWS_PER_WRITE", 150)
    restart, writes = threading.Thread(target=server.start), []

    def listen(step, share):
        writes.append(step)
        if step == "Writing to Neo4j" and writes.count(step) == 8:
            server.kill()
            restart.start()

    monkeypatch.setattr(progress, "listeners", [listen])
    loader.load(Project(tmp_path / "routed"), [small_collection])
    restart.join()
    assert (dump(graph), len(graph.read("MATCH (n:Theirs) RETURN 1"))) == (expected, 1)


def test_a_wrong_password_and_an_old_server_are_named(graph, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    said = command("ingest", "status", check=False).stderr
    assert ("NEO4J_PASSWORD" in said, "not-the-password" in said) == (True, False)
    with pytest.raises(FlocklensError, match=r"Neo4j 5\.13\.0.*5\.26 or later"):
        check_server("Neo4j/5.13.0")
    assert check_server("Neo4j/2025.06.0") is check_server("Neo4j/5.27-aura") is None


@pytest.mark.slow
def test_a_cluster_reads_the_same_records_although_a_worker_dies(scheduler, collection, monkeypatch):
    monkeypatch.setattr(files.blocks, "__defaults__", (200_000,))
    expected, steps = read(collection / "tweets.jsonl"), []

    def listen(step, share):
        steps.append(step)
        if len(steps) == 8:
            psutil.Process(next(iter(scheduler.workers.values())).pid).kill()

    monkeypatch.setattr(progress, "listeners", [listen])
    with workers.on_cluster(scheduler.scheduler_address):
        assert read(collection / "tweets.jsonl") == expected
    assert len(steps) > 12
