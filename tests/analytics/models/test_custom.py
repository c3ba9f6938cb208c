"""A user's own model in the benchmark, and the loader that serves it."""

import json
import sys
from functools import partial
from zipfile import ZipFile

import numpy as np
import pytest
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from torch_geometric.data import Data, HeteroData
from torch_geometric.nn import RGCNConv, SAGEConv, to_hetero

import flocklens
from analytics.dataset import read_export
from analytics.evaluation.benchmark import Protocol, as_frame, benchmark
from analytics.models.gnn import trainer
from cypher.errors import FlocklensError
from tests.samples import ROOT, command

ONCE = Protocol(relations=["retweet", "reply"], ratio=(50, 20, 30), seeds=1)


@pytest.fixture
def data(tmp_path, monkeypatch):
    """A stored export, with the label planted in its last features."""
    monkeypatch.setattr(trainer, "EPOCHS", 60)
    with ZipFile(ROOT / "tests/stored/format-2-export.zip") as stored:
        stored.extractall(tmp_path / "export")
    data = read_export(tmp_path / "export")
    data.x[:, -3:] += 8 * np.eye(3, dtype=np.float32)[data.task("bot").y]
    return data


class Relational(torch.nn.Module):
    def __init__(self, num_features, num_classes, num_relations, hidden_features=7):
        super().__init__()
        assert hidden_features == 7
        self.layer = RGCNConv(num_features, num_classes, num_relations)

    def forward(self, x, edge_index, edge_type):
        return self.layer(x, edge_index, edge_type)


class OnData(torch.nn.Module):
    def __init__(self, outputs=2):
        super().__init__()
        self.layer = torch.nn.Linear(84, outputs)

    def forward(self, data):
        assert not [name for name in data.keys() if name == "y" or name.startswith("y_")]  # noqa: SIM118
        return self.layer(data.x)


class Sage(torch.nn.Module):
    def __init__(self, in_channels, out_channels):
        super().__init__()
        self.layer = SAGEConv(in_channels, out_channels)

    def forward(self, x, edge_index):
        return self.layer(x, edge_index)


def typed(metadata, out_channels):
    return to_hetero(Sage((-1, -1), out_channels), metadata, aggr="mean")


def test_modules_and_estimators_learn_on_the_same_splits_as_ours(data):
    instance = OnData()
    before = instance.layer.weight.clone()
    models = {"relational": Relational, "instance": instance, "typed": typed, "ridge": make_pipeline(RidgeClassifier())}
    models |= {"my forest": RandomForestClassifier(100), "forest": "forest"}
    table = as_frame(benchmark(data, "bot", models, ONCE, "cpu"))
    assert table.index.tolist() == [*models, "majority class", "one-split tree"]
    assert (table["auc"][list(models)] > 0.8).all(), table["auc"]
    assert table.loc["my forest"].equals(table.loc["forest"])
    assert torch.equal(instance.layer.weight, before)

    once = benchmark(data, "bot", [instance], ONCE, "cpu")
    instance.layer.weight.data += 100  # what it has learnt elsewhere, perhaps from the test set, is discarded
    assert benchmark(data, "bot", [instance], ONCE, "cpu") == once


@pytest.mark.parametrize(
    ("model", "named"),
    [(partial(OnData, 5), "123, 5"), (lambda depth: OnData(), "depth"), (3, "3"), ("json:Absent", "Absent")],
)
def test_a_model_that_does_not_fit_is_refused_with_the_cause(data, model, named):
    with pytest.raises(FlocklensError, match=named):
        benchmark(data, "bot", [model], ONCE, "cpu")


def test_the_command_takes_a_model_from_a_file_and_compares_at_few_labels(data, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "Mine.py").write_text(
        "from sklearn.dummy import DummyClassifier\n"
        "class Spy(DummyClassifier):\n"
        "    seen = []\n"
        "    def fit(self, x, y):\n"
        "        self.seen.append({row.tobytes() for row in x})\n"
        "        return super().fit(x, y)\n"
    )
    line = [data.folder, "--task", "bot", "--model", f"{tmp_path / 'Mine.py'}:Spy", "TREE", "--seeds", 2]
    results = json.loads(command("analytics", "benchmark", *line, "--labels", 8, 30, "--json").stdout)
    assert [(each["labels"], each["model"][-4:]) for each in results] == [
        (labels, name) for labels in (8, 30) for name in (":Spy", "tree")
    ]
    assert {each["tested"] for each in results} == {10}  # over both seeds, so the test set is fixed
    few, other_few, more, _ = sys.modules["custom_model_Mine"].Spy.seen
    assert (len(few), len(more)) == (8, 30)
    assert few < more and few != other_few
    assert command("analytics", "benchmark", *line, "--labels", 91, check=False).returncode


def test_the_loader_samples_real_edges_within_its_limits_and_keeps_the_ids():
    torch.manual_seed(0)
    ids, index = [f"u{node}" for node in range(40)], torch.randint(40, (2, 600))
    data = Data(x=torch.randn(40, 3), edge_index=index, edge_type=torch.arange(600), ids=ids, class_names=["a", "b"])
    batches = list(flocklens.NeighborLoader(data, [3, 2], torch.arange(40) < 10, batch_size=4, shuffle=True))
    assert sorted(node for each in batches for node in each.n_id[: each.batch_size].tolist()) == list(range(10))
    for batch in batches:
        assert torch.equal(batch.n_id[batch.edge_index], index[:, batch.edge_type])
        assert (batch.ids, batch.class_names) == ([ids[node] for node in batch.n_id], ["a", "b"])
        degrees = batch.edge_index[1].bincount(minlength=batch.num_nodes)
        assert set(degrees[: batch.batch_size].tolist()) == {3} and set(degrees[batch.batch_size :].tolist()) == {0, 2}
    assert data.ids == ids

    layer, (whole,) = SAGEConv(3, 2), flocklens.NeighborLoader(data, [-1], [5, 9], batch_size=2)
    torch.testing.assert_close(layer(whole.x, whole.edge_index)[:2], layer(data.x, index)[[5, 9]])


def test_the_loader_follows_each_type_of_edge():
    graph = HeteroData(
        user={"x": torch.zeros(3, 1), "ids": list("abc")}, tag={"x": torch.zeros(2, 1), "ids": ["p", "q"]}
    )
    graph["user", "used", "tag"].edge_index = torch.tensor([[0, 1, 2], [0, 1, 1]])
    graph["tag", "by", "user"].edge_index = torch.tensor([[0, 1, 1], [0, 1, 2]])
    (batch,) = flocklens.NeighborLoader(graph, [5, 5], ("user", [2]))
    assert (batch["user"].ids, batch["tag"].ids, batch["user"].batch_size) == (["c", "b"], ["q"], 1)
    assert batch["used"].edge_index.tolist() == [[1, 0], [0, 0]]
