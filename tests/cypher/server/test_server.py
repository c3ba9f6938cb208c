import hashlib
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from cypher.errors import FlocklensError
from cypher.graph import Graph
from cypher.project import Project
from cypher.server import LocalServer, jars, java
from tests.samples import command, command_in_a_process


@pytest.mark.slow
def test_a_servers_life(local_project):
    """One test, since every start takes seconds."""
    server, where = LocalServer(local_project), ("--project", local_project.path)
    server.home.mkdir()
    (server.home / "server.json").write_text(json.dumps({"pid": os.getpid(), "port": 1, "browser_port": None}))
    assert json.loads(command("cypher", "status", "--json", *where).stdout)["running"] is False

    with ThreadPoolExecutor() as pool:  # two commands at once share one server
        list(pool.map(lambda _: command_in_a_process("cypher", "run", "CREATE (:Marker)", "--write", *where), range(2)))
    mine = [p for p in psutil.process_iter(["cmdline"]) if f"--home-dir={server.home}" in (p.info["cmdline"] or ())]
    assert [process.pid for process in mine] == [server.running().pid]
    assert server.password not in command("cypher", "status", *where).stdout
    assert (local_project.path.stat().st_mode & 0o077, server.password_file.stat().st_mode & 0o077) == (0, 0)

    mine[0].kill()
    running = server.start(browser=True)
    with Graph(local_project) as graph:
        assert graph.read("MATCH (m:Marker) RETURN count(m) AS n") == [{"n": 2}]
    listening = [c.laddr for c in psutil.Process(running.pid).net_connections() if c.status == psutil.CONN_LISTEN]
    assert sorted(listening) == sorted([("127.0.0.1", running.port), ("127.0.0.1", running.browser_port)])
    with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{running.browser_port}/browser/") as page:
        assert b"Neo4j Browser" in page.read()
        assert page.headers["Content-Security-Policy"].startswith("default-src 'self'")

    renamed = ("--project", local_project.path.rename(local_project.path.with_name("renamed")))
    assert json.loads(command("cypher", "status", "--json", *renamed).stdout)["pid"] == running.pid
    counted = command("cypher", "run", "MATCH (m:Marker) RETURN count(m) AS n", "--json", *renamed)
    assert (json.loads(counted.stdout), local_project.path.exists()) == ([{"n": 2}], False)
    renamed[1].rename(local_project.path)

    assert command("cypher", *where, "stop").stdout == "Stopped.\n"
    assert server.running() is None


def test_the_first_password_is_on_no_command_line_and_in_no_file_but_its_own(local_project, monkeypatch):
    lines, popen, server = [], subprocess.Popen, LocalServer(local_project)
    monkeypatch.setattr(subprocess, "Popen", lambda line, **options: lines.append(line) or popen(line, **options))
    java.configure(server.home)
    server._set_initial_password(server.home)
    assert (server.home / "data" / "dbms" / "auth.ini").read_text().startswith("neo4j:")
    assert lines and server.password not in str(lines)
    files = (path for path in local_project.path.rglob("*") if path.is_file())
    assert [path for path in files if server.password.encode() in path.read_bytes()] == [server.password_file]


def test_java_compiles_quickly_for_a_small_store_and_thoroughly_for_a_large_one(tmp_path, monkeypatch):
    monkeypatch.setattr(java, "MUCH_DATA", 10)
    assert set(java.QUICK) < set(java.command("server", data=tmp_path / "not made yet"))
    (tmp_path / "store").write_bytes(bytes(10))
    assert set(java.THOROUGH) < set(java.command("server", data=tmp_path))


def test_a_failed_start_shows_the_cause(local_project, monkeypatch):
    server = LocalServer(local_project)
    (server.home / "data" / "dbms").mkdir(parents=True)
    (server.home / "data" / "dbms" / "auth.ini").touch()
    monkeypatch.setitem(java.SETTINGS, "server.bolt.enabled", "perhaps")
    with pytest.raises(FlocklensError, match=r"(?s)did not start.*perhaps"):
        server.start()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A Maven repository on loopback that holds one jar, whose path is yielded."""
    jar = tmp_path / "repository" / "org" / "example" / "thing" / "1" / "thing-1.jar"
    jar.parent.mkdir(parents=True)
    jar.write_bytes(b"the jar")
    monkeypatch.setattr(
        jars, "pinned", lambda _: [jars.Jar("org.example:thing:1", hashlib.sha256(b"the jar").hexdigest())]
    )
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "repository")) as http:
        threading.Thread(target=http.serve_forever, daemon=True).start()
        monkeypatch.setenv("FLOCKLENS_MAVEN_URL", f"http://127.0.0.1:{http.server_port}")
        monkeypatch.setenv("FLOCKLENS_CACHE", str(tmp_path / "cache"))
        yield jar
        http.shutdown()


def test_jars_are_checked_and_a_damaged_cache_mends_itself(mirror):
    (cached,) = jars.fetch("server").iterdir()
    cached.write_bytes(b"the j")
    mirror.write_bytes(b"another jar")
    with pytest.raises(FlocklensError, match="wrong checksum"):
        jars.fetch("server")
    mirror.unlink()
    with pytest.raises(FlocklensError, match=r"Could not fetch org\.example:thing:1"):
        jars.fetch("server")
    mirror.write_bytes(b"the jar")
    jars.fetch("server")
    assert cached.read_bytes() == b"the jar"


def test_a_newer_project_and_a_folder_of_other_files_are_refused(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(FlocklensError, match="holds other files"):
        Project(tmp_path)
    (tmp_path / "project.json").write_text('{"format_version": 99}')
    with pytest.raises(FlocklensError, match="format version 99"):
        Project(tmp_path)


@pytest.mark.parametrize("script", ["ingest", "cypher", "analytics", "dashboard"])
def test_each_installed_script_runs_and_refuses_as_it_does_in_process(script, tmp_path):
    (tmp_path / "notes.txt").touch()
    line = {"ingest": ["history"], "cypher": ["start"], "analytics": ["clusters"], "dashboard": ["--port", 0]}[script]
    real, inside = (run(script, *line, "--project", tmp_path, check=False) for run in (command_in_a_process, command))
    assert (real.returncode, real.stdout, real.stderr) == (inside.returncode, inside.stdout, inside.stderr)
    assert ("--port" if script == "dashboard" else f"Error: {tmp_path} holds other files") in real.stderr


def test_help_and_the_light_packages_never_import_torch():
    script = """
import importlib, pkgutil, sys
import analytics.cli, cypher.cli, dashboard.cli, ingest.cli
assert not {"numpy", "neo4j", "streamlit"} & set(sys.modules)
for package in (cypher, ingest):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        importlib.import_module(module.name)
assert "torch" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
