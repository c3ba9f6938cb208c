"""The library's page runs as it stands, and a DataFrame gives what its file would."""

import re

import numpy as np
import pandas as pd
import pytest

import flocklens
from analytics.findings import FINDINGS
from cypher.project import Project
from ingest import synthetic
from ingest.frames import as_files
from tests.samples import ROOT, merged, tweet, write_lines


def test_the_examples_in_the_docs_run(graph, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    synthetic.generate(tmp_path / "sample", 300, 4000, seed=0)
    *examples, unloading = re.findall(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)
    names = {}
    exec("\n".join(examples), names)
    project, data = names["project"], names["data"]

    masks = np.array([data.train_mask, data.val_mask, data.test_mask])
    assert masks.sum(axis=0).tolist() == (data.y >= 0).int().tolist()
    truth = pd.read_csv("sample/stance.csv", dtype=str).set_index("user_id")["label"]
    assert {id: data.class_names[y] for id, y in zip(data.ids, data.y, strict=True) if y >= 0} == truth.to_dict()
    assert (len(data.feature_names), len(data.extra_names)) == (data.x.size(1), data.extra.size(1))
    assert len(names["predictions"]) == len(data.ids)
    forest = dict(zip(data.ids, np.array(data.class_names)[names["forest"].predict(data.x)], strict=True))
    assert project.predictions("stance").set_index("id")["prediction"].to_dict() == forest
    assert graph.user_property("pred_stance") == forest
    assert project.audit("bot").labelled == 50
    assert project.rings().settings.chosen_window == 60
    found = project.findings()
    assert [type(each) for each in found] == [kind for kind in FINDINGS if kind.KIND != "sides"]
    assert all(len(each.to_frame()) and "<table" in each._repr_html_() for each in found)

    exec(unloading, names)
    with pytest.warns(flocklens.DataWarning):
        assert project.query("MATCH (u:User {handle: 'bo'}) RETURN u.cluster").empty


def test_posts_stay_text_in_a_notebook(graph, tmp_path):
    hostile = "<img src=x onerror=alert(1)> buy these five fine words now"
    with flocklens.open(graph.project.path) as project:
        project.load(write_lines(tmp_path / "posts", [tweet(n, n, hostile) for n in range(1, 6)]))
        html = project.stories()._repr_html_()
    assert "&lt;img" in html and "<img" not in html


def test_a_typo_makes_no_project(tmp_path):
    with pytest.raises(flocklens.FlocklensError):
        flocklens.open(tmp_path / "csae")
    assert not list(tmp_path.iterdir())


def test_a_dataframe_gives_the_posts_that_it_holds(tmp_path):
    first = 1790000000000000001
    texts = ['He said "no",\nand left', "NA", "=1+1\nsecond line"]
    frame = pd.DataFrame(
        {
            "tweet_id": [first, first + 1, first + 2],
            "username": ["ana", "bo", "ana"],
            "text": texts,
            "created_at": pd.to_datetime([f"2024-05-13 15:0{minute}" for minute in (1, 2, 3)]).tz_localize("Etc/GMT-2"),
            "hashtags": [np.array(["dam", "river"]), np.array([], str), None],
            "in_reply_to_status_id": pd.array([None, first, None], "Int64"),
        }
    ).set_index("tweet_id")
    with as_files(Project(tmp_path / "project"), [frame]) as paths:
        found = merged(tmp_path, *paths)
    posts = [found["Tweet"][str(first + n)] for n in range(3)]
    assert [post["text"] for post in posts] == texts
    assert found["TAGGED"] == {(str(first), "dam"), (str(first), "river")}
    assert found["REPLIES_TO"] == {(str(first + 1), str(first))}


def test_a_task_is_made_edited_and_deleted(graph):
    with flocklens.open(graph.project.path) as project:
        project.edit_task("age", question="How old?", classes=["teen", "young", "old"])
        assert set(project.edit_task("age", merge={"teen": "young"}).classes) == {"young", "old"}
        assert set(project.edit_task("age", separate="teen").classes) == {"teen", "young", "old"}
        for wrong in ({"rename": {"old": " "}}, {"rename": {"old": "aged"}, "separate": "teen"}):
            with pytest.raises(flocklens.FlocklensError):
                project.edit_task("age", **wrong)
        project.delete_task("age")
        with pytest.raises(flocklens.FlocklensError, match="no task"):
            project.edit_task("age")


def test_select_writes_the_accounts_that_it_kept(graph, tmp_path):
    with flocklens.open(graph.project.path) as project:
        project.load(write_lines(tmp_path / "posts", [tweet(1, 1, "the dam"), tweet(2, 2, "lunch")]))
        found = project.select(tmp_path / "list.csv", keywords=["dam"], keep_unfollowed=True)
    assert (found.accounts, found.kept) == (2, 1)
    assert pd.read_csv(tmp_path / "list.csv", dtype=str)["user_id"].tolist() == ["1"]
