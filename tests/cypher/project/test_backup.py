import json
import zipfile
from pathlib import Path

import pandas as pd
import psutil
import pytest

from analytics import audit
from analytics.dataset import read_export
from analytics.training import saved, scoring
from analytics.training.predictions import predict_on_graph
from cypher import labels
from cypher.errors import FlocklensError
from cypher.graph import Graph
from cypher.labels import audits, tasks, voting
from cypher.project import Project, backup, state
from cypher.server import LocalServer, java
from ingest import loader
from ingest.undo import history
from tests.samples import command, dump

STORED = Path(__file__).parents[2] / "stored"


def test_a_project_comes_back_whole_and_replaces_none_unasked(local_project, tmp_path, monkeypatch):
    monkeypatch.setattr(psutil.Process, "terminate", psutil.Process.kill)  # as on Windows
    with Graph(local_project) as graph:
        graph.write("CREATE (:User {id: '1', has_profile: true, pred_bot: 'bot'})")
        voting.cast(graph, "bot", "1", "someone", "bot")
        drawn, before, revision = audit.draw(graph, "bot"), dump(graph), graph.revision()
    command("cypher", "backup", tmp_path / "kept", "--project", local_project.path)
    log = (LocalServer(local_project).home / "logs" / "debug.log").read_text("utf-8")
    assert (log.count("Logging config in use"), "Bolt server has been shut down" in log) == (1, True)
    assert (
        "there already"
        in command("cypher", "backup", tmp_path / "kept", "--project", local_project.path, check=False).stderr
    )
    state.LAST_ID.put(local_project, 7, "ring")
    assert (
        "--yes" in command("cypher", "restore", tmp_path / "kept", "--project", local_project.path, check=False).stderr
    )
    aside = backup.restore(tmp_path / "kept", local_project.path, lambda: True)
    assert [state.LAST_ID.get(each, "ring") for each in (Project(aside), local_project)] == [7, 0]
    with Graph(local_project) as graph:
        assert (dump(graph), graph.revision(), audits.listed(local_project)) == (before, revision, [drawn])
    assert labels.read(local_project, "bot").votes == {"1": {"someone": "bot"}}


@pytest.mark.slow
def test_a_backup_never_holds_a_store_that_needs_recovery(local_project, tmp_path, monkeypatch):
    server = LocalServer(local_project)
    with Graph(local_project) as graph:
        graph.write("CREATE (:Marker)")
    server.kill()
    with monkeypatch.context() as patch:
        patch.setitem(java.SETTINGS, "server.bolt.enabled", "perhaps")
        kept = backup.backup(local_project, tmp_path / "without")
    assert "project.sqlite" in kept and not any(name.startswith("neo4j") for name in kept)

    backup.backup(local_project, tmp_path / "with")
    backup.restore(tmp_path / "with", local_project.path, lambda: True)
    with Graph(local_project) as graph:
        assert graph.read("MATCH (m:Marker) RETURN count(m) AS n") == [{"n": 1}]
    before = next(tmp_path.glob("*.replaced-*"))
    logs = [(each / "neo4j" / "logs" / "debug.log").read_text("utf-8") for each in (before, local_project.path)]
    assert ["Recovery required" in log for log in logs] == [True, False]


def test_a_damaged_or_newer_backup_is_refused_and_leaves_nothing(tmp_path):
    whole = (STORED / "format-1.backup").read_bytes()
    with zipfile.ZipFile(tmp_path / "newer", "w") as archive:
        archive.writestr(backup.MANIFEST, json.dumps({"format_version": 99}))
    flipped = whole[:20_000] + bytes([whole[20_000] ^ 1]) + whole[20_001:]
    for content, message in (
        (whole[:-100], "damaged"),
        (flipped, "damaged"),
        ((tmp_path / "newer").read_bytes(), "version 99"),
    ):
        (tmp_path / "newer").write_bytes(content)
        with pytest.raises(FlocklensError, match=message):
            backup.restore(tmp_path / "newer", tmp_path / "project")
    assert [path.name for path in tmp_path.iterdir()] == ["newer"]


def test_what_format_1_stored_still_opens(graph, tmp_path):
    """Never make these files again: a new format adds its own beside them."""
    backup.restore(STORED / "format-1.backup", tmp_path / "old")
    project = Project(tmp_path / "old")
    loader.load(project, [])
    assert [entry.path for entry in history.entries(project)] == ["tweets.jsonl", "follows.csv", "bot.csv"]
    assert tasks.read(project, "bot").question == "Is it automated?"
    assert audit.report(project, *audits.listed(project))["labelled"] == 1
    model = saved.load(project.path / "models" / "bot")
    with Graph(project) as old:
        found = dump(old)
        assert (sum(post["collected"] for post in found["Tweet"].values()), len(old.user_property("label_bot"))) == (
            300,
            40,
        )
        assert predict_on_graph(old, model.folder).predicted == 40
        predicted = old.user_property("pred_bot")
    with zipfile.ZipFile(STORED / "format-1-export.zip") as archive:
        archive.extractall(tmp_path / "export")
    again, then = (
        scoring.score(model, read_export(tmp_path / "export"))[0],
        pd.read_parquet(model.folder / saved.PREDICTIONS),
    )
    assert dict(zip(then["id"], then["prediction"], strict=True)) == predicted
    assert again["confidence"].tolist() == pytest.approx(then["confidence"].tolist(), abs=1e-4)
