"""All tests share one real Neo4j, started in a temporary folder. The server that NEO4J_URI names is never touched."""

import gc
import os
import shutil
import sys
from contextlib import contextmanager

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from cypher.graph import Graph
from cypher.project import Project
from cypher.server import LocalServer
from ingest import label_files, loader, synthetic
from tests.samples import wipe

for name in [name for name in os.environ if name.startswith("NEO4J_") or name == "FLOCKLENS_PROJECT"]:
    del os.environ[name]

# A test's server lives too briefly to repay Java's optimising compiler, and its jars are checked by their hashes.
# Without that compiler and the check of bytecode, a start takes half the time.
os.environ["JDK_JAVA_OPTIONS"] = (
    "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Files are dealt to the workers in this order, and then the rest, so that none is left alone with a long one. The first
# two need no server, which a fresh machine is still fetching.
LONGEST = """test_formats test_default test_analysts_path test_refresh test_benchmark test_team test_loader
             test_data_page test_kills test_findings test_forget test_frame test_projection test_predictions
             test_hostile_text test_searching test_library test_platforms test_backup test_sampling
             test_server""".split()
LAST = "test_elsewhere"  # which restarts the shared server, so that Java must compile and plan everything again
MAIN = sys.modules["__main__"]


def pytest_configure(config):
    config.option.loadscopereorder = False  # or xdist would deal the files with the most tests first


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses tests by their marks
def pytest_collection_modifyitems(config, items):
    for item in items:
        if {"server", "local_project", "scheduler", "browser"}.intersection(item.fixturenames):
            item.add_marker("slow")
    if hasattr(config, "workerinput"):
        items.sort(key=lambda item: [*LONGEST, item.path.stem].index(item.path.stem) + (item.path.stem == LAST))
    gc.freeze()  # or each full collection would walk through all that PyTorch and the other libraries hold


@pytest.fixture(autouse=True)
def own_main():
    """Streamlit makes the app its process's `__main__`, which every process that a later test spawns would run."""
    sys.modules["__main__"] = MAIN


def made_once(tmp_path_factory, name, make):
    """A folder that `make(folder)` fills once for all workers. Tests only read it, and copy what they would change."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / f"shared-{name}"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.with_suffix(".done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            folder.with_suffix(".done").touch()
    return folder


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
    return made_once(tmp_path_factory, "collection", lambda folder: synthetic.generate(folder, 300, 4000, seed=1))


@pytest.fixture(scope="session")
def small_collection(tmp_path_factory):
    """For tests that need some of everything, and no model that learns well."""
    return made_once(tmp_path_factory, "small", lambda folder: synthetic.generate(folder, 60, 600, seed=2))


@pytest.fixture(scope="module")
def loaded(server, collection, tmp_path_factory):
    """The synthetic collection with its labels, for a whole module, which must not also use `graph`."""
    with emptied(server, tmp_path_factory.mktemp("loaded")) as graph:
        loader.load(graph.project, [collection])
        for task in ("bot", "stance"):
            label_files.import_labels(graph.project, collection / f"{task}.csv", task)
        yield graph
