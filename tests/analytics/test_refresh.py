"""Results go out of date, are stopped half way, and are made again. All is done by commands, as users do it."""

import json
import shutil
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from threading import Event, active_count

import jinja2
import pandas as pd
import pytest

from analytics import schedule
from analytics.clusters.record import Clusters
from analytics.coordination.record import Rings
from analytics.dataset import read_export
from analytics.refresh import refresh
from analytics.schedule import Job
from benchmarks import kills
from cypher.graph import Graph
from cypher.output.progress import step
from cypher.project import state
from cypher.results import ledger
from cypher.results.records import IN_LINE, Relations
from ingest import synthetic
from tests.conftest import emptied
from tests.samples import Checkpoint, command, dump, text_of, tweet, write_lines

DAY = "2024-03-04"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    synthetic.generate(folder, users=60, tweets=900, seed=3, rings=1)
    return folder


@pytest.fixture(scope="module")
def analysed(server, files, tmp_path_factory):
    with emptied(server, tmp_path_factory.mktemp("analysed")) as graph:
        command("ingest", "load", files / "tweets.jsonl")
        command("ingest", "labels", files / "stance.csv", "--task", "side", "--annotator", "same")
        for line in (("train", "--task", "side"), ("clusters",), ("coordination",)):
            command("analytics", *line)
        assert graph.user_property("ring")
        yield Checkpoint(graph)


@pytest.fixture
def graph(analysed):
    analysed.restore()
    return analysed.graph


@pytest.fixture
def at_once(monkeypatch):
    """Results are made at the same time, as they are for a larger collection."""
    monkeypatch.setattr(schedule, "MIN_NODES", 0)
    monkeypatch.setattr(schedule, "SESSIONS", 2)


def answer(script, *line):
    return json.loads(command(script, *line, "--json").stdout)


def out_of_date():
    return [sentence.split(" are ")[0] for sentence in answer("ingest", "status")["out_of_date"]]


class Killed(BaseException):
    pass


@contextmanager
def killed_in(words):
    """Ends the command in its first write that has these words, of whose rows half are written."""
    write = Graph.write

    def doomed(graph, query, /, **parameters):
        if words not in query:
            return write(graph, query, **parameters)
        if rows := parameters.get("rows"):
            write(graph, query, rows=rows[: len(rows) // 2])
        raise Killed

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Graph, "write", doomed)
        yield


def test_a_new_period_outdates_every_result_and_a_refresh_keeps_to_it(graph):
    command("cypher", "project", "--until", DAY)
    assert out_of_date() == ["The clusters", "The rings", "The predictions for side"]
    accounts = sorted(graph.user_property("pred_side"))[:3]
    assert "period changed" in command("analytics", "explain", accounts[0], "--task", "side", check=False).stderr
    assert answer("analytics", "refresh")["predictions"]["side"]["retrained"]
    assert out_of_date() == []
    for account in accounts:
        found = answer("analytics", "explain", account, "--task", "side")
        assert found["confidence"] == pytest.approx(graph.user_property("conf_side")[account], abs=1e-4)
    for name in ("clusters", "coordination"):
        found = answer("analytics", name)
        assert found["settings"]["until"] == "2024-03-05T00:00:00Z"
        assert all(day <= DAY for group in found.get("clusters") or found["rings"] for day in group["activity"])

    command("cypher", "project", "--until", DAY, "--top-k", 5)
    assert out_of_date() == ["The clusters", "The predictions for side"]


def test_an_export_of_a_period_is_that_of_a_collection_which_ends_with_it(graph, tmp_path):
    later = [tweet(n, n % 3, f"#late{n % 2} @user1 word{n}", day=n) for n in range(1, 9)]
    (tmp_path / "later.csv").write_text("id,author_id,text,created_at\n99,77,hello,2024-01-20 10:00:00\n")
    command("ingest", "load", write_lines(tmp_path / "all", later), tmp_path / "later.csv")
    command("cypher", "project", "--until", "2024-01-04")
    command("analytics", "export", tmp_path / "out")
    data = read_export(tmp_path / "out")
    assert pd.read_parquet(data.folder / "posts.parquet")["id"].tolist() == ["3", "1", "4", "2"]
    assert data.named_features()["missing_posts"].sum() == len(data) - 3
    assert "77" not in data.ids
    assert not any(
        "word8" in term or "dam" in term for term in pd.read_parquet(data.folder / "text_encoder.parquet")["term"]
    )
    assert {tie["tweet"] for tie in answer("analytics", "evidence", "1", "2")["ties"]} <= {"1", "2", "3", "4"}


def test_predictions_go_with_their_last_labels_and_the_rest_is_refreshed(graph, files, tmp_path):
    command("ingest", "unload", files / "stance.csv", "--yes")
    command("ingest", "load", write_lines(tmp_path / "more", [tweet(1, 1, "@user2"), tweet(2, 2, "@user1")]))
    said = command("analytics", "refresh").stdout
    assert "Predictions for side were removed" in said and "Clusters: new" in said
    assert [graph.user_property(f"{prefix}_side") for prefix in ("pred", "conf", "model")] == [{}, {}, {}]
    assert (out_of_date(), "1" in graph.user_property("cluster")) == ([], True)


def test_a_report_after_a_load_is_made_wholly_from_the_new_data(graph, tmp_path, at_once):
    command("analytics", "signs")
    later = [tweet(n, 1 + n % 2, f"buy the same old thing now @user{2 - n % 2}", day=n) for n in range(1, 21)]
    command("ingest", "load", write_lines(tmp_path / "more", later))
    command("analytics", "report", tmp_path / "report")
    row = pd.read_csv(tmp_path / "report" / "accounts.csv", dtype=str).set_index("id").loc["1"]
    assert (out_of_date(), "repeats" in row["signs"], row[["cluster", "pred_side"]].notna().all()) == ([], True, True)


def test_no_result_quotes_an_unloaded_post(graph, tmp_path):
    words = "zebras crossing the quiet harbour at dawn"
    more = [tweet(n * 10 + who, who, words, day=n) for n in range(1, 13) for who in range(1, 5)]
    command("ingest", "load", write_lines(tmp_path / "more", more))
    command("analytics", "report", tmp_path / "before")
    rings = graph.user_property("ring")

    def places():
        with graph.project.database() as db:
            found = {"state": db.execute("SELECT * FROM state").fetchall(), "graph": dump(graph)}
        found |= {path: pd.read_parquet(path).to_csv() for path in graph.project.path.glob("results/*.parquet")}
        return {name for name, content in found.items() if "zebras" in str(content)}

    assert places() >= {"state", "graph"}
    command("ingest", "unload", tmp_path / "more", "--yes")
    assert (places(), graph.project.snapshots()) == (set(), [])
    command("analytics", "report", tmp_path / "after")
    assert "zebras" not in text_of((tmp_path / "after").iterdir())
    assert graph.user_property("ring").items() <= rings.items()


def test_findings_that_are_made_at_once_equal_those_made_in_turn(graph, at_once):
    in_turn = dump(graph)
    for kind in (Relations, Clusters, Rings):
        ledger.keep(graph.project, replace(ledger.stored(graph.project, kind), unfinished=True))
    graph.write("MATCH (:User)-[r:COORDINATED|CO_HASHTAG]->() DELETE r")
    graph.write("MATCH (u:User) REMOVE u.map_x")
    assert [change.result.KIND for change in refresh(graph)] == ["relations", "clusters", "rings"]
    assert dump(graph) == in_turn


@pytest.mark.parametrize("is_killed", [False, True])
def test_jobs_compute_during_a_write_and_wait_with_their_own(analysed, at_once, is_killed):
    project, began, computed, done = analysed.graph.project, Event(), Event(), []

    def write(name):
        with project.lock():
            done.append(name)
        return name

    def compute():
        with step("Computing"):
            computed.set()
        return write("second")

    def project_relations():
        with project.lock():
            began.set()
            assert computed.wait(60)  # so the first job gave up its core when it was ready to write
            done.append("relations")
            if is_killed:
                raise Killed
        return "relations"

    jobs = [Job(project_relations, ("relations",)), Job(lambda: write("last"), IN_LINE)]
    jobs += [Job(lambda: began.wait(60) and write("first"), ()), Job(lambda: began.wait(60) and compute(), ())]
    threads = active_count()
    with pytest.raises(Killed) if is_killed else nullcontext():
        assert schedule.run(analysed.graph, jobs) == ["relations", "last", "first", "second"]
    assert (done[0], "last" in done[:-1], "last" in done) == ("relations", False, not is_killed)
    assert active_count() <= threads and not project.is_locked()


def test_a_result_that_fails_does_not_stop_the_others(graph, tmp_path):
    (graph.project.path / "models" / "side" / "weights.npz").write_text("damaged")
    command("ingest", "load", write_lines(tmp_path / "more", [tweet(1, 1)]))
    assert "Could not make the predictions for side again" in command("analytics", "refresh", check=False).stderr
    assert out_of_date() == ["The predictions for side"]
    command("analytics", "report", tmp_path / "report", check=False)
    assert not (tmp_path / "report").exists()


@pytest.mark.parametrize(
    ("line", "words", "result"),
    [
        (("analytics", "clusters", "--resolution", 2), "SET u += row[1]", "The clusters"),
        (("analytics", "coordination", "--window", 90), "COORDINATED", "The rings"),
        (("analytics", "train", "--task", "side", "--seed", 1), "SET u += row[1]", "The predictions for side"),
        (("cypher", "project"), "CREATE (a)-[:CO_HASHTAG", "The relations"),
    ],
    ids=["clusters", "rings", "predictions", "relations"],
)
def test_a_stopped_write_is_announced_and_a_refresh_ends_as_an_unbroken_run(analysed, graph, line, words, result):
    def outcome():
        found = dump(graph)
        for user in found["User"].values():  # each training has an id of its own
            user.update(model_side=None, conf_side=round(user["conf_side"], 4))
        return found

    command(*line)
    unbroken = outcome()
    analysed.restore()
    with killed_in(words):
        command(*line)
    assert f"{result} are unfinished" in command("cypher", "run", "MATCH (u:User) RETURN u LIMIT 1").stderr
    assert out_of_date() == [result]
    if result == "The rings":
        assert "unfinished" in command("analytics", "evidence", "--ring", 1, check=False).stderr
    if result == "The predictions for side":
        assert "unfinished" in command("analytics", "audit", "--task", "side", check=False).stderr
    command("analytics", "refresh")
    assert (outcome(), out_of_date()) == (unbroken, [])


@pytest.mark.parametrize(("line", "key"), [("clusters", "cluster"), ("coordination", "ring")])
def test_ids_outlast_a_write_that_was_stopped_with_none_of_them_left_in_the_graph(graph, line, key):
    def erased_and_killed(graph, keys, _):
        graph.set_on_users({id: {keys[0]: None} for id in before})
        raise Killed

    before = graph.user_property(key)
    for _ in range(2):
        with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
            patch.setattr(Graph, "replace_on_users", erased_and_killed)
            command("analytics", line)
    command("analytics", "refresh")
    assert (graph.user_property(key), state.SAVED_MEMBERSHIPS.names(graph.project)) == (before, [])


def test_a_forgotten_account_leaves_the_ids_that_a_stopped_write_saved(graph):
    before = graph.user_property("cluster")
    with killed_in("SET u += row[1]"):
        command("analytics", "clusters", "--resolution", 2)
    command("ingest", "forget", account := min(before), "--yes")
    del before[account]
    assert state.SAVED_MEMBERSHIPS.get(graph.project, "cluster").numbers == before


@pytest.mark.parametrize("reader", ["refresh", "report"])
def test_labels_that_a_killed_import_did_not_publish_are_announced_and_published(graph, tmp_path, reader):
    accounts = sorted(graph.user_property("label_side"))[:4]
    (tmp_path / "new.csv").write_text("user_id,label\n" + "".join(f"{id},other\n" for id in accounts))
    with killed_in("SET u += row[1]"):
        command("ingest", "labels", tmp_path / "new.csv", "--task", "side", "--annotator", "same")
    assert "The labels for side are unfinished" in command("cypher", "run", "RETURN 1").stderr
    command("analytics", reader, *[tmp_path / "report"] * (reader == "report"))
    assert {graph.user_property("label_side")[id] for id in accounts} == {"other"}


def test_labels_that_wait_for_a_killed_load_are_published_by_a_refresh(graph, tmp_path):
    (tmp_path / "new.csv").write_text("user_id,label\n1,yes\n")
    command("ingest", "labels", tmp_path / "new.csv", "--task", "early")
    with killed_in("SET u += row[1]"):
        command("ingest", "load", write_lines(tmp_path / "more", [tweet(1, 1)]))
    assert "interrupted" in command("cypher", "run", "RETURN 1").stderr
    command("analytics", "refresh", "--only", "relations")
    assert graph.user_property("label_early") == {"1": "yes"}


def test_a_killed_forget_is_announced_and_finished_by_a_refresh(graph, tmp_path):
    account = min(graph.user_property("cluster"))
    with killed_in("DETACH DELETE"):
        command("ingest", "forget", account, "--yes")
    assert "interrupted" in command("cypher", "run", "MATCH (u:User) RETURN count(u)").stderr
    assert "interrupted" in command("analytics", "report", tmp_path, check=False).stderr
    command("analytics", "refresh")
    assert (account in dump(graph)["User"], out_of_date()) == (False, [])


@pytest.mark.parametrize("trouble", [Killed(), OSError("No space left on device")], ids=["stop", "full disk"])
def test_a_report_or_export_that_is_cut_off_leaves_the_earlier_one_whole(graph, tmp_path, monkeypatch, trouble):
    def cut_off(_, path, **__):
        with open(path, "w") as file:  # noqa: PTH123
            file.write("<")
        raise trouble

    lines = {"report": ("--pseudonymise",), "export": ("--text", "none")}
    for name in lines:
        command("analytics", name, tmp_path / name)
    before = {path: path.read_bytes() for path in tmp_path.glob("*/*")}
    with monkeypatch.context() as patch:
        patch.setattr(jinja2.environment.TemplateStream, "dump", cut_off)
        patch.setattr(shutil, "copyfile", cut_off)
        for name, options in lines.items():
            for folder in (tmp_path / name, tmp_path / f"first {name}"):
                with suppress(Killed):
                    command("analytics", name, folder, *options, check=False)
    assert {path: path.read_bytes() for path in tmp_path.glob("*/*")} == before
    for name in lines:
        command("analytics", name, tmp_path / f"first {name}")


def test_one_result_is_refreshed_alone_and_new_data_keeps_the_model(graph, tmp_path):
    model = set(graph.user_property("model_side").values())
    command("ingest", "load", write_lines(tmp_path / "more", [tweet(1, 1, "@user2")]))
    assert list(answer("analytics", "refresh", "--only", "predictions:side")) == ["predictions"]
    assert (out_of_date(), set(graph.user_property("model_side").values())) == (["The clusters", "The rings"], model)
    assert (
        "are: relations, clusters, rings, predictions:side"
        in command("analytics", "refresh", "--only", "x", check=False).stderr
    )


def test_a_changed_list_outdates_the_model_that_keeps_to_it(graph, tmp_path):
    accounts = sorted(graph.user_property("pred_side"))
    (tmp_path / "list").write_text("\n".join(accounts[:50]))
    command("analytics", "train", "--task", "side", "--accounts", tmp_path / "list")
    (tmp_path / "list").write_text("\n".join(accounts[5:]))
    assert out_of_date() == ["The predictions for side"]
    command("analytics", "refresh")
    assert sorted(graph.user_property("pred_side")) == accounts[5:]


def test_doing_again_what_is_done_changes_nothing(graph, files):
    def state():
        with graph.project.database() as db:
            return db.execute("SELECT rowid, * FROM state").fetchall()

    before = state()
    command("ingest", "load", files / "tweets.jsonl")
    command("ingest", "labels", files / "stance.csv", "--task", "side", "--annotator", "same")
    command("analytics", "agreement", "--task", "side", "--votes", 1)
    assert (answer("analytics", "refresh"), state()) == ({}, before)


def test_the_report_does_not_pass_off_another_projects_scores_as_its_own(models, graph, tmp_path):
    card = json.loads((models / "profiles" / "model.json").read_text())
    command("analytics", "predict", models / "profiles")
    command("analytics", "report", tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "trained elsewhere" in page and "analytics predict ..." in page
    assert card["protocol"] not in page and "analytics train --task bot" not in page
    assert "analytics train --task side" in page


def test_posts_cross_bolt_once_for_a_revision(graph, tmp_path, monkeypatch, at_once):
    read, fetched = Graph.read, []

    def counting(graph, query, /, **parameters):
        rows = read(graph, query, **parameters)
        fetched.extend(rows[0]["text"] if rows and isinstance(rows[0].get("text"), list) else ())
        return rows

    command("cypher", "run", "--write", "MATCH (t:Tweet) SET t.text = 'changed ' + t.text")
    monkeypatch.setattr(Graph, "read", counting)
    for line in (("refresh",), ("export", tmp_path / "a"), ("export", tmp_path / "b", "--text", "none")):
        command("analytics", *line)
    assert len(fetched) == graph.read("MATCH ()-[r:POSTED]->() RETURN count(r) AS n")[0]["n"]
    assert pd.read_parquet(tmp_path / "a" / "posts.parquet")["text"].str.startswith("changed").all()

    graph.write("MATCH (t:Tweet) SET t.text = 'by another client'")
    command("cypher", "project")
    command("analytics", "export", tmp_path / "a", "--text", "none")
    assert set(pd.read_parquet(tmp_path / "a" / "posts.parquet")["text"]) == {"by another client"}


def test_a_hashtag_is_found_in_any_width_and_case(graph, tmp_path):
    command("ingest", "load", write_lines(tmp_path / "more", [tweet(1, 1, "#Straße")]))
    assert answer("analytics", "select", tmp_path / "list", "--hashtag", "＃ＳＴＲＡＳＳＥ")["kept"] == 1
    assert [row["tweet"] for row in answer("cypher", "run", "hashtag_first", "--param", "hashtag=＃ＳＴＲＡẞＥ")] == [
        "1"
    ]


def test_after_a_few_random_kills_the_labels_are_whole_and_a_refresh_mends_the_rest(analysed, files, tmp_path):
    lines = {name: kills.commands(files, tmp_path / "out")[name] for name in ("labels", "coordination")}
    found = kills.kill_at_random(analysed.graph.project, lines, tmp_path / "out", analysed.restore, 3, 0, servers=False)
    assert {outcome for _, _, outcome in found} <= {"as before", "as after"}
