"""Times a full training step (forward, backward, Adam) of each network, and of the same made of PyG's layers.

    python benchmarks/training.py [--device cuda] [--model rgt] [--profile]

The graph is synthetic and skewed, with MGTAB's size. Each measurement has a process of its own, whose peak memory is
printed: resident memory on a CPU, and torch's allocations on a GPU.
"""

import argparse
import multiprocessing
import resource
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import plain
import torch
from measure import machine

from analytics.models.device import choose_device
from analytics.models.gnn.networks import NETWORKS
from analytics.models.gnn.sparse import Edges

NODES, FEATURES = 10_199, 788
EDGES = (310_000, 410_000, 115_000, 225_000, 80_000, 260_000, 300_000)  # 0.72M in two relations, 1.7M in all
# How many relations the comparison uses, and how many times faster the fast network must be.
TARGETS = {"botrgcn": (7, 4), "shgn": (2, 3), "rgt": (2, 3)}
MAX_GB = 4
STEPS, PLAIN_STEPS = 15, 3  # the median step is printed; a plain step can take half a minute
MATMUL_OPS = ("mm", "bmm", "addmm", "addmm_", "addmv_", "_embedding_bag_forward_only", "sparse_sampled_addmm")


def skewed_graph(relations: int, device: torch.device, scale: float = 1) -> Edges:
    random, nodes = np.random.default_rng(0), round(NODES * scale)
    source, target = (random.lognormal(0, 1.2, nodes) for _ in range(2))
    pairs = []
    for count in (round(count * scale) for count in EDGES[:relations]):
        ends = [random.choice(nodes, 2 * count, p=weights / weights.sum()) for weights in (source, target)]
        pairs.append(random.permutation(np.unique(ends[0] * nodes + ends[1]))[:count])
    kind = np.repeat(np.arange(relations), list(map(len, pairs)))
    return Edges(*np.divmod(np.concatenate(pairs), nodes), kind, np.ones(len(kind)), nodes, nodes, relations, device)


def timed_step(
    network: torch.nn.Module, optimiser: torch.optim.Optimizer, prepared: object, x: torch.Tensor, y: torch.Tensor
) -> float:
    started = time.perf_counter()
    optimiser.zero_grad()
    loss = torch.nn.functional.cross_entropy(network(x, prepared), y)
    loss.backward()
    optimiser.step()
    loss.item()  # waits for the GPU
    return time.perf_counter() - started


def measure(name: str, fast: bool, relations: int, device_name: str, profile: bool) -> tuple[float, float, float]:
    """Median seconds a step, peak GB, and the share of the CPU profile that is matrix products."""
    device = choose_device(device_name)
    torch.manual_seed(0)
    network = NETWORKS[name](FEATURES, relations, 2) if fast else plain.network(name, FEATURES, relations, 2)
    network.to(device)
    prepared = network.prepare(skewed_graph(relations, device))
    x, y = torch.rand(NODES, FEATURES, device=device), torch.randint(2, (NODES,), device=device)
    step = partial(timed_step, network, torch.optim.Adam(network.parameters()), prepared, x, y)
    step()
    seconds = statistics.median(step() for _ in range(STEPS if fast else PLAIN_STEPS))
    if device.type == "cuda":
        return seconds, torch.cuda.max_memory_allocated() / 2**30, float("nan")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    if not fast:
        return seconds, peak, float("nan")
    with torch.profiler.profile() as profiler:
        for _ in range(5):
            step()
    spent = {event.key: event.self_cpu_time_total for event in profiler.key_averages()}
    total = sum(spent.values())
    if profile:
        print(", ".join(f"{key} {spent[key] / total:.0%}" for key in sorted(spent, key=spent.get, reverse=True)[:10]))
    return seconds, peak, sum(spent.get(f"aten::{key}", 0) for key in MATMUL_OPS) / total


def in_new_process(*arguments: object) -> tuple[float, float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, *arguments).result()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--model", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    parser.add_argument("--profile", action="store_true", help="also print each network's costliest operations")
    options = parser.parse_args()
    print(f"{machine()}; torch {torch.__version__} on {choose_device(options.device)}")
    for name in options.model:
        seconds, peak, products = in_new_process(name, True, 7, options.device, options.profile)
        verdict = "met" if peak <= MAX_GB else "MISSED"
        print(f"{name:<8} 7 relations: {seconds:.2f} s, {peak:.1f} GB ({verdict}), {products:.0%} matrix products")
        if name in TARGETS:
            relations, min_speedup = TARGETS[name]
            if relations != 7:
                seconds = in_new_process(name, True, relations, options.device, False)[0]
            slow, slow_peak, _ = in_new_process(name, False, relations, options.device, False)
            verdict = "met" if slow / seconds >= min_speedup else "MISSED"
            print(
                f"{'':<8} {relations} relations: {seconds:.2f} s against the plain {slow:.2f} s ({slow_peak:.1f} GB), "
                f"{slow / seconds:.1f} times faster (at least {min_speedup}: {verdict})"
            )
