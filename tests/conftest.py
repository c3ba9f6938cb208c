"""All tests share one real Neo4j, started in a temporary folder. The server that NEO4J_URI names is never touched."""

import os
from contextlib import contextmanager

import pytest
from hypothesis import HealthCheck, settings

from cypher.graph import Graph
from cypher.project import Project
from cypher.server import LocalServer
from ingest import label_files, loader, synthetic
from tests.samples import wipe

for name in [name for name in os.environ if name.startswith("NEO4J_") or name == "FLOCKLENS_PROJECT"]:
    del os.environ[name]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    server = LocalServer(Project(tmp_path_factory.mktemp("server")))
    server.start()
    yield server
    server.stop()


@contextmanager
def emptied(server, folder):
    """A new project whose graph is the shared server's, emptied."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEO4J_URI", server.start().uri)
        patch.setenv("NEO4J_PASSWORD", server.password)
        patch.setenv("FLOCKLENS_PROJECT", str(folder))
        with Graph(Project(folder)) as graph:
            wipe(graph)
            yield graph


@pytest.fixture
def graph(server, tmp_path):
    with emptied(server, tmp_path / "project") as graph:
        yield graph


@pytest.fixture
def local_project(tmp_path):
    """A project with a server of its own."""
    project = Project(tmp_path / "local project")
    yield project
    LocalServer(project).stop()


@pytest.fixture
def scheduler():
    """A Dask cluster of two worker processes, on loopback."""
    from distributed import LocalCluster

    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **where) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic")
    synthetic.generate(folder, users=300, tweets=4000, seed=1)
    return folder


@pytest.fixture(scope="module")
def loaded(server, collection, tmp_path_factory):
    """The synthetic collection with its labels, for a whole module, which must not also use `graph`."""
    with emptied(server, tmp_path_factory.mktemp("loaded")) as graph:
        loader.load(graph.project, [collection])
        for task in ("bot", "stance"):
            label_files.import_labels(graph.project, collection / f"{task}.csv", task)
        yield graph
