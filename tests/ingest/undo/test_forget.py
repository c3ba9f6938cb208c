"""When `forget` returns, no file in the project holds the account."""

import json
import zipfile

import pyarrow.parquet as pq
import pytest

from analytics.dataset.export import export
from analytics.report import outline
from analytics.training.predictions import explaining, train_on_graph
from cypher.errors import FlocklensError
from cypher.graph import Graph
from cypher.output import progress
from cypher.project import Project, state
from cypher.results.records import Outline
from ingest import loader, synthetic
from ingest.label_files import import_labels
from ingest.undo import forget, requests
from tests.samples import command, nodes, tweet, user, write_lines

ID, HANDLE, SECRET = "777000777", "zzname", "zzsecret"


def contents(path):
    yield path.name.encode()
    yield path.read_bytes()
    if path.suffix == ".parquet":
        yield str(pq.read_table(path).to_pylist()).encode()
    elif path.suffix == ".npz":
        with zipfile.ZipFile(path) as archive:
            yield from map(archive.read, archive.namelist())


def holders(folder, words=(ID, HANDLE, SECRET, "555000555")):
    """The files that have the account's id, handle, words or posts' ids, in any form in which we store text."""
    forms = [word.encode(how) for word in words for how in ("utf-8", "utf-16-le", "utf-32-le")]
    return {
        path.relative_to(folder).parts[0]
        for path in folder.rglob("*")
        if path.is_file() and any(form in content for content in contents(path) for form in forms)
    }


def test_no_byte_of_a_forgotten_account_stays_in_the_project(local_project, tmp_path, monkeypatch):
    root = local_project.path
    monkeypatch.setenv("FLOCKLENS_PROJECT", str(root))
    synthetic.generate(tmp_path / "files", users=40, tweets=400, seed=3)
    them = user(ID, HANDLE, description=SECRET)
    posts = [
        tweet(
            f"555000555{day}{n}" if author is them else f"{day}{n}",
            author,
            f"@user1 one two three w{day}a w{day}b w{day}c",
        )
        | {"created_at": f"2024-03-{day:02}T{day:02}:07:{10 * n:02}Z"}
        for day in range(1, 9)
        for n, author in enumerate((them, user(1)))
    ]
    posts += [tweet(555000555, them, SECRET), tweet(9, them, SECRET) | {"created_at": SECRET}]
    (tmp_path / "theirs.csv").write_text(f"user_id,label,group\n{ID},bot,{ID}\n1,bot,{ID}\n")
    command("ingest", "load", tmp_path / "files" / "tweets.jsonl", write_lines(tmp_path / f"{ID}.jsonl", posts))
    for file in (tmp_path / "files" / "bot.csv", tmp_path / "theirs.csv"):
        command("ingest", "labels", file, "--task", "bot")
    command("cypher", "run", "--write", f"MATCH (u:User) WHERE u.id IN ['1', '{ID}'] SET u.note = 'seen'")
    for line in (
        ("train", "--task", "bot"),
        ("audit",),
        ("report", root / "reports" / "named"),
        ("export", tmp_path / "out"),
    ):
        command("analytics", *line)
    sheet = root / "audits" / "audit-1.csv"
    sheet.write_text(sheet.read_text().replace("user1,", "user1,human"))
    (root / "notes.txt").write_text("mine")

    with Graph(local_project) as graph, explaining(graph, "bot"):
        clusters = graph.user_property("cluster")
        command("analytics", "name-cluster", min(clusters.values()), f"Friends of {ID}")
        outline.keep(local_project, Outline(f"On {ID}", f"See {ID}.", notes={"rings": f"({ID})", "signs": "Stays"}))
        assert holders(root) >= {"neo4j", "models", "cache", "tmp", "results", "reports", "audits", "records"}
        done = command("ingest", "forget", ID, "--yes", "--json")
        assert holders(root) == set()
    assert state.OUTLINE.get(local_project) == Outline(notes={"signs": "Stays"})
    found = json.loads(done.stdout)
    assert found["removed"] == [str(root / "models" / "bot"), str(root / "reports" / "named" / "report.html")]
    assert [each["path"] for each in found["may_still_hold_them"]] == [str(tmp_path / "out"), str(root / "notes.txt")]
    assert "undoes any change that you made" in done.stderr and "user1,human" in sheet.read_text()
    (own,) = root.glob("own-writes-*")
    assert [json.loads(line)["node"]["note"] for line in own.read_text().splitlines()] == ["seen"]

    assert json.loads(command("analytics", "refresh", "--json").stdout)["predictions"]["bot"]["retrained"]
    with Graph(local_project) as graph:
        assert set(graph.user_property("cluster").values()) & set(clusters.values())
        assert len(graph.user_property("pred_bot")) == len(graph.user_property("label_bot")) == 41
    assert holders(root) == set()


@pytest.mark.parametrize("step", ["Counting terms", "Training"])
def test_work_that_runs_meanwhile_does_not_write_the_account_back(graph, tmp_path, monkeypatch, step):
    posts = [tweet(n, n, f"words #tag{n % 2} @user{n % 3}") for n in range(1, 9)]
    loader.load(graph.project, [write_lines(tmp_path / "posts", [*posts, tweet(555000555, user(ID, HANDLE), SECRET)])])
    (tmp_path / "labels.csv").write_text("user_id,label\n" + "".join(f"{n},{n % 2}\n" for n in range(1, 9)))
    import_labels(graph.project, tmp_path / "labels.csv", "bot")

    def interrupt(name, _):
        if name == step:
            progress.listeners.clear()
            forget.forget(graph.project, forget.plan(graph.project, [ID]))

    monkeypatch.setattr(progress, "listeners", [interrupt])
    with pytest.raises(FlocklensError, match="removed while this command ran"):
        train_on_graph(graph, "bot") if step == "Training" else export(graph, tmp_path / "out")
    assert (holders(graph.project.path), holders(tmp_path / "out"), ID in nodes(graph, "User")) == (set(), set(), False)


def test_the_deletion_events_of_both_streams_are_read(tmp_path):
    events = [
        {"delete": {"status": {"id": 11, "id_str": "11", "user_id": 1, "user_id_str": "1"}, "timestamp_ms": "1"}},
        {"delete": {"favorite": {"tweet_id": 12, "user_id": 2}}},
        {"limit": {"track": 5}},
        tweet(13, 3),
        {"user_delete": {"id": 4, "timestamp_ms": "1"}},
        {"data": {"delete": {"tweet": {"id": "15", "author_id": "5"}, "event_at": "2022-12-23T12:34:56.789Z"}}},
        {"data": {"user_suspend": {"user": {"id": "6"}}}},
        {"data": {"user_protect": {"user": {"id": "7"}}}},
        {"data": {"user_unprotect": {"user": {"id": "7"}}}},
        {"data": {"user_unprotect": {"user": {"id": "6"}}}},
        {"data": {"scrub_geo": {"user": {"id": "8"}, "up_to_tweet_id": "18"}}},
    ]
    project = Project(tmp_path / "project")
    (tmp_path / "indented").write_text("".join(json.dumps(event, indent=2) for event in events))
    for path in (write_lines(tmp_path / "lines", events), tmp_path / "indented"):
        assert requests.read(project, [str(path)]) == (["4", "6"], ["11", "15"])
    with pytest.raises(FlocklensError, match="No account or post"):
        requests.read(project, [str(write_lines(tmp_path / "posts", events[1:4]))])
