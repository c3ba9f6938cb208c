"""Whole fits on each device. They use a stored export, so that benchmarks/gpu.py can run them without Java."""

from functools import partial
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
import torch
from torch_geometric.nn import GraphSAGE

from analytics.dataset import read_export
from analytics.evaluation.benchmark import Protocol, benchmark
from analytics.models.gnn import trainer
from analytics.models.gnn.networks import NETWORKS

MODELS = {name: name for name in NETWORKS} | {"own": partial(GraphSAGE, hidden_channels=32, num_layers=2)}
NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
# test_benchmark.py fits our networks on the CPU.
RUNS = [("own", "cpu"), *(pytest.param(name, "cuda", marks=NEEDS_GPU) for name in MODELS)]


@pytest.mark.parametrize("batches", ["full", "sampled"])
@pytest.mark.parametrize(("name", "device"), RUNS)
def test_a_network_finds_a_planted_signal(name, device, batches, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "EPOCHS", 25 if device == "cpu" else 100)
    with ZipFile(Path(__file__).parents[2] / "stored/format-2-export.zip") as stored:
        stored.extractall(tmp_path)
    data = read_export(tmp_path)
    data.x[:, -3:] += 2 * np.eye(3, dtype=np.float32)[data.task("bot").y]
    protocol = Protocol(relations=["retweet"], ratio=(50, 20, 30), seeds=1, patience=100, batches=batches)
    (result,) = benchmark(data, "bot", {name: MODELS[name]}, protocol, device)
    assert result.auc > 0.7
