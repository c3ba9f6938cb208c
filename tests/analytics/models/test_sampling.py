import json
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
import torch

from analytics.dataset import read_export
from analytics.evaluation.benchmark import Protocol, benchmark
from analytics.models.gnn import batches
from analytics.models.gnn.networks import NETWORKS
from analytics.models.gnn.sampling import Neighbourhoods
from analytics.models.gnn.sparse import Edges
from analytics.training import saved

NODES, RELATIONS = 60, 3
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]


def random_edges(count, device="cpu"):
    random = np.random.default_rng(0)
    source, target, kind = np.unravel_index(random.permutation(NODES**2 * RELATIONS)[:count], (NODES, NODES, RELATIONS))
    edges = Edges(source, target, kind, random.random(count, np.float32), NODES, NODES, RELATIONS, torch.device(device))
    return edges.where(source != target)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", NETWORKS)
def test_layer_by_layer_and_complete_batches_give_what_the_whole_graph_gives(name, device, monkeypatch):
    monkeypatch.setattr(batches, "FAN_OUT", (1000, 1000))
    monkeypatch.setattr(batches, "EDGES_AT_ONCE", 10**6 if name == "rgt" else 50)  # RGT weighs relations by the part
    torch.manual_seed(0)
    network, edges = NETWORKS[name](24, RELATIONS, 2, shortcut_columns=[21, 23]), random_edges(200, device)
    network.to(device).eval().shortcut.weight.data.normal_(0, 0.01)
    x, rows = np.random.default_rng(0).random((NODES, 24), np.float32), np.arange(NODES)
    with torch.no_grad():
        whole, sampled = (
            batches.FullBatch(x, edges, network).logits(network, rows).cpu(),
            batches.Sampled(x, edges, network),
        )
        assert torch.allclose(sampled.logits(network, rows), whole, atol=1e-5)
        ((arguments, places, seeds),) = sampled.batches(rows if name == "rgt" else rows[:7], np.random.default_rng(0))
        assert torch.allclose(network(*arguments)[places].cpu(), whole[seeds], atol=1e-5)


def test_a_sample_is_bounded_real_and_fair():
    edges, random, drawn = random_edges(6000), np.random.default_rng(0), Counter()
    graph = Neighbourhoods(edges)
    for _ in range(500):
        sources, part = graph.around(np.array([5]), 4, random)
        pairs = set(zip(sources[part.source], part.type, strict=True))
        assert (sources[0], len(pairs)) == (5, 4 * RELATIONS)
        drawn.update(pairs)
    true = edges.where(edges.target == 5)
    assert set(drawn) == set(zip(true.source, true.type, strict=True))
    assert max(drawn.values()) < 3 * min(drawn.values())


def test_sampled_training_learns(exports):
    (found,) = benchmark(
        read_export(exports / "full"),
        "stance",
        ["gcn"],
        Protocol(ratio=(50, 20, 30), seeds=1, batches="sampled"),
    )
    assert found.accuracy > found.baselines.majority.accuracy + 0.2


@pytest.mark.slow
def test_two_ranks_train_one_model_and_one_of_them_writes(exports, tmp_path):
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
        "--nproc-per-node=2",
    ]
    train = [
        "train",
        "--task=stance",
        "--model=gcn",
        "--device=cpu",
        f"--export={exports / 'full'}",
        f"--out={tmp_path / 'model'}",
        "--json",
    ]
    done = subprocess.run([*launch, "-m", "analytics", *train], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    card = json.loads(done.stdout)
    assert ([path.name for path in tmp_path.iterdir()], saved.load(tmp_path / "model").card.id) == (
        ["model"],
        card["id"],
    )
    assert card["accuracy"] > card["baselines"]["majority"]["accuracy"] + 0.2
