"""Another model's probabilities as a task's predictions."""

import json

import pandas as pd
import pytest
import torch

import flocklens
from analytics.models.outside import probabilities_in
from cypher.errors import FlocklensError
from ingest import loader
from tests.samples import command, tweet, write_lines

IDS = [str(id) for id in range(10, 50)]


def test_outside_predictions_are_scored_only_on_unseen_labels_and_are_kept_up_to_date(graph, tmp_path):
    loader.load(graph.project, [write_lines(tmp_path / "posts.jsonl", [tweet(id, id) for id in IDS])])
    project = flocklens.open(graph.project.path)
    groups = ["twins", *IDS[1:-1], "twins"]
    project.add_labels(pd.DataFrame({"user_id": IDS, "label": ["left", "right"] * 20, "group": groups}), task="side")
    # Right for the first 30 accounts, and wrong for the last 10.
    scores = pd.DataFrame({"user_id": IDS, "left": [0.8, 0.2] * 15 + [0.2, 0.8] * 5}).eval("right = 1 - left")
    scores.to_csv(file := tmp_path / "scores.csv", index=False)
    added = json.loads(command("analytics", "predict", "--scores", file, "--task=side", "--name=mine", "--json").stdout)
    assert (added["predicted"], added["outside"]["unseen"], "accuracy" in added) == (40, "unknown", False)
    assert project.predictions("side").iloc[0].tolist() == ["10", "user10", "left", pytest.approx(0.8), "left"]
    assert set(graph.user_property("model_side").values()) == {"mine"}

    assert project.add_predictions(scores, task="side", model="mine", unseen="all").accuracy == 0.75
    found = project.add_predictions(scores, task="side", model="mine", unseen=IDS[25:])
    assert (found.tested, found.accuracy) == (14, 5 / 14)  # the model saw the last account's twin

    data = project.to_pyg("side", text="none")
    right = torch.nn.functional.one_hot(data.y).float().requires_grad_()
    found = project.add_predictions(right, task="side", model="mine")
    assert (found.tested, found.accuracy, found.outside.unseen) == (data.test_mask.sum(), 1, "assumed")
    found = project.add_predictions(right, task="side", model="mine", unseen=data.val_mask)
    assert (found.tested, project.audit("side", size=10).model) == (data.val_mask.sum(), "mine")
    some = project.to_pyg("side", text="none", accounts=IDS[10:30])
    found = project.add_predictions(right[10:30], task="side", model="some", unseen=some.val_mask)
    assert (found.predicted, found.tested, found.accuracy) == (20, some.val_mask.sum(), 1)
    for wrong in (right[:5], right * 3, torch.ones(40, 3) / 3):
        with pytest.raises(FlocklensError):
            project.add_predictions(wrong, task="side", model="mine")
    with pytest.raises(FlocklensError):
        project.explain("10", "side")

    assert project.add_predictions(scores, task="side", model="mine", unseen="all").id == "mine-2"
    project.edit_task("side", rename={"left": "red"})
    command("ingest", "forget", "49", "--yes")
    kept = project.predictions("side")
    assert (kept["id"].tolist(), set(kept["prediction"])) == (IDS[:-1], {"red", "right"})
    assert not any("\n49," in path.read_text() for path in project.path.glob("results/*.csv"))
    project.add_predictions(scores, task="unlabelled", model="theirs")
    page = project.report(tmp_path / "report").read_text()
    assert "76.9% of 39 " in page and "“theirs” predicts unlabelled for 39 " in page


@pytest.mark.parametrize(
    ("columns", "classes", "expected"),
    [
        ({"score": "0,75", "rank": "3"}, ["human", "bot"], {"human": 0.25, "bot": 0.75}),
        ({"p_human": "0.25"}, ["human", "bot"], {"human": 0.25, "bot": 0.75}),
        ({"for": 0.5, "against": 0.25, "neutral": 0.25}, ["for", "against"], None),
        ({"for": 0.5, "against": 0.5}, [], None),
        ({"far_left": 0.2, "right": 0.6}, ["far left", "right"], {"far left": 0.25, "right": 0.75}),
    ],
)
def test_the_columns_of_probabilities_are_found(columns, classes, expected):
    table = pd.DataFrame([columns, dict.fromkeys(columns, "NA")], ["1", "2"])
    assert probabilities_in(table, classes, "table").to_dict("index") == {"1": pytest.approx(expected or columns)}
