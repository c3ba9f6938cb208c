import json

import numpy as np
import pandas as pd
import pytest

from analytics import audit, labelling
from analytics.dataset import read_export
from analytics.dataset.export import ExportOptions, export
from cypher.labels import audits, tasks, voting
from cypher.project import state
from cypher.results.records import Settings
from ingest import loader
from ingest.label_files import import_labels
from tests.samples import command, user, write_lines

IDS = [str(10**18 + number) for number in range(40)]


@pytest.mark.parametrize(("prevalence", "size", "skipping"), [(0.03, 200, 0), (0.3, 50, 0), (0.3, 100, 0.3)])
def test_the_95_percent_intervals_cover_the_truth(prevalence, size, skipping):
    """Also when the annotator tends to skip bots."""
    random = np.random.default_rng(0)
    bot = random.random(5000) < prevalence
    flagged = random.random(5000) < np.where(bot, 0.8, 0.05)
    truths = {"prevalence": bot.mean(), "precision": bot[flagged].mean(), "recall": flagged[bot].mean()}
    covered = []
    for _ in range(300):
        rows = random.choice(5000, size, replace=False)
        labels = [None if bot[row] and random.random() < skipping else "bot" if bot[row] else "human" for row in rows]
        found = audit.estimate(labels, ["bot" if flagged[row] else "human" for row in rows], ["bot"]).classes["bot"]
        covered.append([found[name].interval[0] <= truth <= found[name].interval[1] for name, truth in truths.items()])
    assert np.mean(covered, axis=0).min() >= 0.94


def test_a_textbook_interval():
    assert audit.interval(5, 20) == pytest.approx([0.0866, 0.4910], abs=1e-4)


def test_a_class_without_hits_has_its_row_and_a_last_unsure_counts(graph, tmp_path):
    loader.load(graph.project, [write_lines(tmp_path / "users", [user(id) for id in IDS])])
    tasks.define(graph.project, "kind", ["common", "rare"], "Which kind?")
    drawn = audit.draw(graph, "kind", 10)
    for id, label in zip(audits.sample(graph.project, drawn), ["common"] * 4 + ["unsure"], strict=False):
        voting.cast(graph, "kind", id, "a", label, saw_scores=False)
    found = audit.assess(graph.project, drawn)
    assert (found.labelled, found.skipped) == (4, 1)
    assert found.classes["rare"]["prevalence"] == audit.Share(0, 4, audit.interval(0, 4, 1))


def test_an_audit_and_the_queue_keep_to_the_projects_period(graph, tmp_path):
    posts = [
        {"id": str(n), "author_id": str(n), "text": "hello", "created_at": f"2020-0{n}-01T00:00:00Z"} for n in (1, 2, 3)
    ]
    loader.load(graph.project, [write_lines(tmp_path / "posts", posts)])
    state.CHOSEN_SETTINGS.put(graph.project, Settings(since="2020-01-15T00:00:00Z"))
    assert set(labelling.queue(graph, "bot", "a")) == {"2", "3"}
    drawn = audit.draw(graph, "bot")
    assert set(audits.sample(graph.project, drawn)) == {"2", "3"}
    assert "2020-01-15" in audit.assess(graph.project, *audits.listed(graph.project)).sample_in_words


def test_an_audit_is_frozen_and_blind_and_its_labels_never_train(graph, tmp_path):
    loader.load(graph.project, [write_lines(tmp_path / "users", [user(id) for id in IDS])])
    graph.set_on_users({id: {"pred_bot": "bot" if n < 20 else "human", "cluster": n % 2} for n, id in enumerate(IDS)})
    (tmp_path / "earlier.csv").write_text("user_id,label\n" + "".join(f"{id},human\n" for id in IDS[:30]))
    import_labels(graph.project, tmp_path / "earlier.csv", "bot")
    drawn = json.loads(command("analytics", "audit", "--size", 12, "--cluster", 1, "--seed", 0, "--json").stdout)
    assert (drawn["population"], drawn["labelled"], len(set(drawn["sample"]) & set(IDS[1::2]))) == (20, 0, 12)

    sheet = pd.read_csv(drawn["sheet"], dtype=str)
    assert list(sheet.columns) == ["user_id", "screen_name", "label"]
    bots = [id for id in drawn["sample"] if id in IDS[:10]]
    sheet.assign(label=["bot" if id in bots else "human" for id in drawn["sample"]]).to_csv(
        tmp_path / "done.csv", index=False
    )
    revision = state.LABELS_REVISION.get(graph.project, "bot")
    import_labels(graph.project, tmp_path / "done.csv", "bot")
    loader.load(graph.project, [write_lines(tmp_path / "users", [user(1)])])
    graph.replace_on_users(["pred_bot", "cluster"], {})

    (kept,) = audits.listed(graph.project)
    found = audit.report(graph.project, kept)
    bot = found["classes"]["bot"]
    assert (found["population"], bot["prevalence"]["share"], bot["recall"]["share"]) == (20, len(bots) / 12, 1)
    assert bot["precision"]["share"] == len(bots) / len(set(drawn["sample"]) & set(IDS[:20]))
    assert "Labelled: 12" in command("analytics", "audit", "--cluster", 1).stdout
    export(graph, tmp_path / "export", ExportOptions("none"))
    assert read_export(tmp_path / "export").task("bot").y.tolist() == [-1] + [0] * 30 + [-1] * 10
    assert state.LABELS_REVISION.get(graph.project, "bot") == revision
