import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from analytics import audit
from analytics.clusters import find_clusters
from analytics.dataset.export import export
from cypher.errors import FlocklensError
from cypher.labels import voting
from cypher.project import Project
from ingest import loader
from ingest.label_files import import_labels
from ingest.store import bolt
from ingest.undo import forget, history
from tests.samples import archived, command, dump, nodes, tweet, user, wipe, write_lines

ID, SECRET = "777000777", "zzsecret"
THEM = user(ID, "Zzname", description=SECRET)
THEIRS = tweet(555000555, THEM, f"{SECRET} #zztag @user1")


def label(graph, path, text):
    path.write_text(f"user_id,label\n{text}")
    import_labels(graph.project, path, "bot", "same")


def test_unloading_labels_leaves_all_others_even_those_that_said_the_same(graph, tmp_path):
    (tmp_path / "set.tsv").write_text("4\tbot\n")
    loader.load(graph.project, [write_lines(tmp_path / "users", map(user, range(1, 6))), tmp_path / "set.tsv"])
    label(graph, tmp_path / "first.csv", "1,human\n")
    label(graph, tmp_path / "wrong.csv", "1,bot\n2,bot\n3,bot\n")
    label(graph, tmp_path / "third.csv", "2,bot\n")
    voting.cast(graph, "bot", "5", "someone", "human")
    listed = {
        Path(entry["path"]).name: entry["id"] for entry in json.loads(command("ingest", "history", "--json").stdout)
    }
    assert set(listed) == {"users", "set.tsv", "first.csv", "wrong.csv", "third.csv"}
    refused = command("ingest", "unload", listed["wrong.csv"], check=False).stderr
    assert ("labels for bot: 3" in refused, "--yes" in refused, len(graph.user_property("label_bot"))) == (
        True,
        True,
        5,
    )
    assert [entry.path for entry in history.choose(graph.project, [str(tmp_path)])] == [
        str(tmp_path / name) for name in ("users", "set.tsv")
    ]
    command("ingest", "unload", listed["wrong.csv"], tmp_path / "set.tsv", "--yes")
    assert graph.user_property("label_bot") == {"1": "human", "2": "bot", "5": "human"}
    loader.load(graph.project, [tmp_path / "set.tsv"])
    assert graph.user_property("label_bot")["4"] == "bot"


def test_an_interrupted_unload_is_finished_by_the_next_load(graph, tmp_path, monkeypatch):
    loader.load(graph.project, [write_lines(tmp_path / "a", [tweet(1, 1, "@user2")])])
    before = dump(graph)
    loader.load(graph.project, [write_lines(tmp_path / "b", [tweet(2, 2, "#b")])])
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr(bolt, "_removals", None)
        history.unload(graph.project, history.choose(graph.project, [str(tmp_path / "b")]))
    assert graph.project.has_unfinished_load()
    loader.load(graph.project, [])
    assert (dump(graph), len(list(graph.project.path.glob("records/*")))) == (before, 1)


def traces(project):
    found = []
    for path in project.path.rglob("*"):
        if path.is_file():
            content = (
                str(pq.read_table(path).to_pylist())
                if path.suffix == ".parquet"
                else path.read_bytes().decode("latin-1")
            )
            found += [(path.name, word) for word in (ID, SECRET, "zzname", "555000555") if word in content.lower()]
    return found


def test_a_forgotten_account_leaves_no_trace_and_stays_out(graph, tmp_path):
    """On a user's own server, whose files are not in the project."""
    mention = {
        "user_mentions": [{"id_str": ID, "screen_name": "Zzname"}],
        "urls": [{"url": "https://x.com/Zzname/status/555000555"}],
    }
    records = [
        THEIRS,
        tweet(2, 1, f"RT @Zzname: {SECRET}", retweeted_status=THEIRS),
        tweet(3, 2, "so @user1", quoted_status=THEIRS),
        tweet(4, 2, "no", entities=mention, in_reply_to_status_id=555000555, in_reply_to_user_id=int(ID)),
        archived(5, 3, "user3", f"RT @zzname {SECRET}", link="zzname/statuses/556"),
        tweet(6, THEM, SECRET) | {"id": None, "id_str": f"{SECRET} !", "created_at": SECRET},
    ]
    (tmp_path / "follows.csv").write_text(f"follower,followee\n1,{ID}\n@zzname,2\n1,2\n{ID},\n")
    files = [write_lines(tmp_path / "posts", records), tmp_path / "follows.csv"]
    loader.load(graph.project, files)
    label(graph, tmp_path / "labels.csv", "@ZZname,bot\n1,human\n")
    drawn = audit.draw(graph, "bot")
    find_clusters(graph)
    export(graph, tmp_path / "export")

    done = json.loads(command("ingest", "forget", "@ZZNAME", "--yes", "--json").stdout)
    assert (done["accounts"], done["labels"]) == ([ID], 1)
    assert done["may_still_hold_them"] == [{"kind": "export", "path": str(tmp_path / "export")}]
    after = dump(graph)
    assert (set(after["User"]), set(after["Tweet"]), after["Hashtag"], after["Url"]) == (
        {"1", "2", "3"},
        {"3", "4"},
        {},
        {},
    )
    assert (traces(graph.project), audit.report(graph.project, drawn)["size"]) == ([], drawn.size)

    later = [
        tweet(7, user(ID, "renamed"), SECRET),
        tweet(8, 1, SECRET, retweeted_status={"id": 555000555}),
        records[-1],
        user(1),
    ]
    (report,) = loader.load(graph.project, [write_lines(tmp_path / "later", later)])
    label(graph, tmp_path / "again.csv", f"{ID},bot\n2,human\n")
    assert (traces(graph.project), report.passed_over["records of forgotten accounts"]) == ([], 4)
    with graph.project.database() as db:
        assert set(db.execute("SELECT account, label FROM annotations")) == {("1", "human"), ("2", "human")}
    wipe(graph)
    loader.load(graph.project, [])
    assert set(nodes(graph, "Tweet")) == {"3", "4"}


def test_a_compliance_file_and_a_handle_that_two_have_held(graph, tmp_path):
    loader.load(
        graph.project,
        [write_lines(tmp_path / "a", [tweet(10 + n, user(n, "ann" if n < 3 else None)) for n in (1, 2, 3, 4)])],
    )
    with pytest.raises(FlocklensError, match="Several accounts"):
        forget.plan(graph.project, ["ann"])
    events = [("1", "suspended"), ("13", "deleted"), ("14", "scrub_geo")]
    write_lines(tmp_path / "events", [{"id": id, "action": "delete", "reason": why} for id, why in events])
    forget.forget(graph.project, forget.plan(graph.project, [str(tmp_path / "events"), "@later"]))
    loader.load(Project(graph.project.path), [write_lines(tmp_path / "b", [tweet(15, user(5, "Later"))])])
    assert (set(nodes(graph, "User")), set(nodes(graph, "Tweet"))) == ({"2", "3", "4"}, {"12", "14"})
