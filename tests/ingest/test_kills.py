"""Real signals, at chosen steps of real commands. The same command must then end in an unbroken run's graph."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from cypher import labels
from cypher.graph import Graph
from cypher.project import Project
from cypher.projection import project_relations
from cypher.server import LocalServer
from ingest import loader, synthetic
from tests.conftest import emptied
from tests.samples import command, dump, user, write_lines

resource = pytest.importorskip("resource", reason="Windows has neither these limits nor these signals")

# Runs a command, and sends a signal to a process when a step has advanced for the n-th time.
DOOMED = """
import importlib, os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits deafness to Ctrl-C
from cypher.output import progress
from ingest.store import sync
sync.WORTH_IMPORTER = 0
step, count, victim, how, script = sys.argv[1:6]
seen = []
def listen(name, share):
    seen.append(name)
    if name == step and seen.count(step) == int(count):
        os.kill(int(victim) or os.getpid(), int(how))
progress.listeners.append(listen)
sys.argv[:6] = [script]
importlib.import_module(f"{script}.cli").main()
"""


def doomed(step, count, *line, victim=0, how=signal.SIGKILL):
    arguments = [sys.executable, "-c", DOOMED, step, count, victim, int(how), *line]
    done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True)
    assert done.returncode and "Traceback" not in done.stderr, done.stderr
    return done.stderr


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    synthetic.generate(folder, users=60, tweets=600, seed=2)
    (folder / "set.tsv").write_text("".join((folder / "bot.csv").read_text().replace(",", "\t").splitlines(True)[1:]))
    more = [user(1, "newcomer")]
    return [folder / "set.tsv", folder / "follows.csv"], [folder / "tweets.jsonl", write_lines(folder / "more", more)]


@pytest.fixture(scope="module")
def unbroken(server, files, tmp_path_factory):
    with emptied(server, tmp_path_factory.mktemp("unbroken")) as graph:
        loader.load(graph.project, files[0] + files[1])
        project_relations(graph)
        return dump(graph), labels.read(graph.project, "bot")


@pytest.mark.slow
def test_kills_on_both_load_paths_and_in_a_projection(local_project, files, unbroken):
    where = ("--project", local_project.path)
    first, second = (("ingest", "load", *paths, *where) for paths in files)
    for step in ("Reading", "Importing", "Starting Neo4j"):
        doomed(step, 1, *first)
    command(*first)

    doomed("Writing to Neo4j", 3, *second, how=signal.SIGINT)
    doomed("Writing to Neo4j", 5, *second)
    assert "interrupted" in command("cypher", "project", *where, check=False).stderr
    assert "does not answer" in doomed("Writing to Neo4j", 7, *second, victim=LocalServer(local_project).running().pid)
    assert labels.read(Project(local_project.path), "bot") == unbroken[1]
    command(*second)

    doomed("Projecting", 3, "cypher", "project", *where)
    doomed("Projecting", 4, "cypher", "project", *where, victim=LocalServer(local_project).running().pid)
    command("cypher", "project", *where)
    with Graph(local_project) as graph:
        assert dump(graph) == unbroken[0]


def test_a_disk_that_takes_no_more_and_a_second_writer(files, unbroken, graph):
    loader.load(graph.project, files[0])
    line = [Path(sys.executable).with_name("ingest"), "load", *files[1]]
    done = subprocess.run(
        line,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # a .pyc that the limit cut short would break later imports
    )
    assert (done.returncode, done.stderr.startswith("Error:")) == (1, True), done.stderr
    with graph.project.lock():
        waiting = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        assert any("Waiting for another command" in said for said in waiting.stderr)
    waiting.communicate()
    project_relations(graph)
    assert (dump(graph), labels.read(graph.project, "bot")) == unbroken
