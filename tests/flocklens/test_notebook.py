"""The second tutorial runs as it stands, and finds what it planted."""

import json

import matplotlib.pyplot as plt

from analytics.models.gnn import trainer
from tests.samples import ROOT


def test_the_notebook_goes_from_a_table_to_predictions_on_the_map(graph, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(trainer, "EPOCHS", 25)
    plt.switch_backend("agg")
    cells, names = json.loads((ROOT / "docs/own-model.ipynb").read_text(encoding="utf-8"))["cells"], {}
    for cell in cells:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    plt.close(names["figure"])

    data, accuracy = names["data"], names["scores"]["accuracy"]
    assert {data.relation_names[number] for number in data.edge_type.tolist()} == {"same_site"}
    assert accuracy["small"] > 0.8 > accuracy["majority class"] and accuracy.notna()["rgt"]
    assert names["added"].tested == data.test_mask.sum() == 18
    unlabelled = names["labels"].tail(60).merge(names["accounts"], left_on="user_id", right_on="id").dropna()
    assert (unlabelled["prediction"] == unlabelled["label"]).sum() > 48
