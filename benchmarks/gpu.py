"""Checks the networks on a GPU, within eight minutes and without Java or a network connection.

    python benchmarks/gpu.py [--device cuda:1]
    python benchmarks/gpu.py --device cpu --scale 0.02   # tries the script itself, and says nothing about a GPU

It runs the CUDA tests, compares each network's outputs and gradients on the GPU with those on the CPU, and then with
those of its plain twin, which is made of PyG's layers. The graph is synthetic, with MGTAB's size times --scale. The
exit status is 1 if any check fails or can't finish.
"""

import argparse
import faulthandler
import statistics
import sys
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(ROOT := Path(__file__).resolve().parents[1]))  # so that a checkout needs no installing

import plain
import pytest
import torch
from training import FEATURES, skewed_graph, timed_step

from analytics.models.device import choose_device
from analytics.models.gnn.networks import NETWORKS, Network
from analytics.models.gnn.sparse import Edges
from cypher.errors import FlocklensError

MAX_SECONDS = 450  # leaves half a minute for the imports
TESTS = [ROOT / f"tests/analytics/models/test_{name}.py" for name in ("layers", "sampling", "learning")]
# Relative errors. The gradients' limit is looser, since a rounding error can move a value across a ReLU's corner.
MAX_OUTPUT_ERROR, MAX_GRADIENT_ERROR = 1e-3, 2e-2
TWIN_RELATIONS = 2  # with all seven, the plain RGT outgrows most cards
STEPS = 5


def run_tests(device: torch.device) -> bool:
    """The shared fixtures are left out, since they import Neo4j's driver. pytest must not reset the time limit."""
    options = ["-p", "no:cacheprovider", "-p", "no:faulthandler", "-k", device.type]
    return pytest.main(["-q", "--noconftest", *options, *map(str, TESTS)]) == 0


def inputs(edges: Edges) -> tuple[torch.Tensor, torch.Tensor]:
    generator = torch.Generator().manual_seed(0)
    x, y = torch.rand(edges.targets, FEATURES, generator=generator), torch.arange(edges.targets) % 2
    return x.to(edges.device), y.to(edges.device)


def outputs_and_gradients(network: Network, edges: Edges) -> list[torch.Tensor]:
    network, (x, y) = deepcopy(network).to(edges.device).eval(), inputs(edges)
    logits = network(x, network.prepare(edges))
    torch.nn.functional.cross_entropy(logits, y).backward()
    parameters = [each for _, each in sorted(network.named_parameters())]
    gradients = [torch.zeros_like(each) if each.grad is None else each.grad for each in parameters]
    return [logits.detach().cpu(), torch.cat([each.flatten() for each in gradients]).cpu()]


def agree(name: str, found: list[torch.Tensor], expected: list[torch.Tensor]) -> bool:
    outputs, gradients = (float((a - b).norm() / b.norm()) for a, b in zip(found, expected, strict=True))
    is_close = outputs <= MAX_OUTPUT_ERROR and gradients <= MAX_GRADIENT_ERROR
    print(f"{name:<8} outputs {outputs:.1e}, gradients {gradients:.1e}: {'agree' if is_close else 'DIFFER'}")
    return is_close


def against_cpu(name: str, edges: Edges) -> bool:
    torch.manual_seed(0)
    network, on_cpu = NETWORKS[name](FEATURES, edges.relations, 2), replace(edges, device=torch.device("cpu"))
    return agree(name, outputs_and_gradients(network, edges), outputs_and_gradients(network, on_cpu))


def cost(network: Network, edges: Edges) -> str:
    """The median time of a training step, and on a GPU the peak memory."""
    network = deepcopy(network).to(edges.device)
    arguments = (network, torch.optim.Adam(network.parameters()), network.prepare(edges), *inputs(edges))
    timed_step(*arguments)
    if is_gpu := edges.device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(edges.device)
    time = f"{1000 * statistics.median(timed_step(*arguments) for _ in range(STEPS)):.1f} ms"
    return f"{time} and {torch.cuda.max_memory_allocated(edges.device) / 2**30:.1f} GB" if is_gpu else time


def against_twin(name: str, edges: Edges) -> bool:
    torch.manual_seed(0)
    fast, twin = NETWORKS[name](FEATURES, edges.relations, 2), plain.network(name, FEATURES, edges.relations, 2)
    twin.load_state_dict(fast.state_dict())
    try:
        is_close = agree(name, outputs_and_gradients(fast, edges), outputs_and_gradients(twin, edges))
        print(f"{'':<8} a training step takes {cost(fast, edges)}; the twin's takes {cost(twin, edges)}")
    except torch.OutOfMemoryError:
        print(f"{name:<8} NOT COMPARED: the GPU is out of memory. Use a smaller --scale.")
        return False
    return is_close


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--scale", type=float, default=1, help="The graph's size, as a share of MGTAB's.")
    options = parser.parse_args()
    faulthandler.dump_traceback_later(MAX_SECONDS, exit=True, file=sys.__stderr__)
    sys.stdout.reconfigure(line_buffering=True)
    try:
        device = choose_device(options.device)
    except FlocklensError as error:
        sys.exit(str(error))
    if device.index is not None:
        torch.cuda.set_device(device)
    card = torch.cuda.get_device_name(device) if device.type == "cuda" else "the CPU, so this run checks no GPU"
    print(f"torch {torch.__version__} on {card}\n\nThe tests")
    passed = [run_tests(device)]
    print(f"\nRelative errors of {device} against the CPU, on seven relations")
    edges = skewed_graph(7, device, options.scale)
    passed += [against_cpu(name, edges) for name in NETWORKS]
    print(f"\nRelative errors against the plain twins, on {TWIN_RELATIONS} relations. pmigcn has no twin.")
    edges = skewed_graph(TWIN_RELATIONS, device, options.scale)
    passed += [against_twin(name, edges) for name in plain.LAYERS]
    print(f"\n{sum(passed)} of {len(passed)} checks passed on {device}.")
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
