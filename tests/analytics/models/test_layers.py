"""Each fast layer against its plain twin made of PyG's layers."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.models.gnn.dense import dropout
from analytics.models.gnn.networks import NETWORKS
from analytics.models.gnn.sparse import Edges
from benchmarks import plain

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]
NODES, WIDTH, RELATIONS = 6, 16, 3
# Loops, repeated edges, lonely nodes and empty relations all occur.
TRIPLES = st.lists(
    st.tuples(*(st.integers(0, bound - 1) for bound in (NODES, NODES, RELATIONS))), min_size=1, max_size=30
)


def edges_of(triples, targets, device, weight=None):
    source, target, kind = np.array(triples).T
    weight = np.ones(len(kind)) if weight is None else np.array(weight)
    return Edges(source, target % targets, kind, weight, NODES, targets, RELATIONS, torch.device(device))


def twins(name, device):
    torch.manual_seed(0)
    fast, slow = NETWORKS[name](24, RELATIONS, 2, WIDTH), plain.network(name, 24, RELATIONS, 2, WIDTH)
    for parameter in fast.parameters():  # biases start at 0 and gates at 1, which would hide mistakes
        parameter.data.normal_(0, 0.3)
    slow.load_state_dict(fast.state_dict())
    return fast.to(device).eval(), slow.to(device).eval()


def output_and_gradients(module, run, x):
    x = x.clone().requires_grad_()
    out = run(x)
    out = out[0] if isinstance(out, tuple) else out
    (out * torch.linspace(-1, 1, out.numel(), device=x.device).view_as(out)).sum().backward()
    gradients = {name: torch.zeros_like(p) if p.grad is None else p.grad for name, p in module.named_parameters()}
    return {"out": out, "x": x.grad} | gradients


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", plain.LAYERS)
@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(TRIPLES)
def test_whole_networks_agree(name, device, triples):
    edges, x = edges_of(triples, NODES, device), torch.randn(NODES, 24, generator=torch.manual_seed(1)).to(device)
    found = [output_and_gradients(net, lambda x, net=net: net(x, net.prepare(edges)), x) for net in twins(name, device)]
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", plain.LAYERS)
@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(TRIPLES)
def test_layers_agree_on_rectangular_blocks(name, device, triples):
    edges, x = edges_of(triples, 4, device), torch.randn(NODES, WIDTH, generator=torch.manual_seed(1)).to(device)
    found = [
        output_and_gradients(net.first, lambda x, net=net: net.first(x, x[:4], net.prepare(edges)), x)
        for net in twins(name, device)
    ]
    assert found[0]["out"].shape == (4, WIDTH)
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("name", NETWORKS)
def test_both_layers_every_relation_and_every_feature_count(name):
    torch.manual_seed(0)
    network, x = NETWORKS[name](24, RELATIONS, 2, 64).eval(), torch.rand(NODES, 24, requires_grad=True)
    triples = [(1, 0, 0), (2, 0, 1), (3, 0, 2), (4, 3, 2)]
    network(x, network.prepare(edges_of(triples, NODES, "cpu")))[0, 0].backward()
    assert x.grad.abs().sum(1).bool().tolist() == [True] * 5 + [name == "rgt"]  # it averages over all nodes
    assert x.grad[0].all()
    assert all(
        any(p.grad.any() for p in layer.parameters() if p.grad is not None) for layer in (network.first, network.second)
    )


@pytest.mark.parametrize("device", DEVICES)
def test_attention_holds_where_the_scores_would_overflow(device):
    edges = edges_of([(source, target, 0) for source in range(NODES) for target in range(source)], NODES, device)
    x = 300 * torch.randn(NODES, WIDTH, generator=torch.manual_seed(1)).to(device)
    torch.testing.assert_close(
        *(net.first(x, x, net.prepare(edges)) for net in twins("gat", device)), atol=0.1, rtol=1e-3
    )


def test_pmigcn_takes_weighted_means_in_both_directions():
    block = NETWORKS["pmigcn"](24, RELATIONS, 2).prepare(edges_of([(1, 0, 0), (2, 0, 0)], NODES, "cpu", [1, 7]))
    means = block.sum(torch.eye(NODES)).view(NODES, 2 * RELATIONS, NODES)
    assert means[0, 0].tolist() == pytest.approx([0, 0.25, 0.75, 0, 0, 0])
    assert means[2, RELATIONS].tolist() == [1, 0, 0, 0, 0, 0]


def test_dropout_drops_its_share_everywhere_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(50_000, 8), 0.3, training=True)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([0.3] * 8, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)
