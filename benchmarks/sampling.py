"""Measures training on sampled neighbourhoods.

    python benchmarks/sampling.py size FOLDER [--model botrgcn] [--epochs N]
    python benchmarks/sampling.py accuracy EXPORT [--model botrgcn] [--seeds 3]

`size` writes a synthetic export of MGTAB's full size to FOLDER, and runs `analytics train` on it. --epochs
cuts each fold's training short, which saves most of the time; every epoch needs the same memory. `accuracy` compares
full batches with sampled ones on the export of mgtab-friends that real.py keeps. That set has no features, so each
account gets its degrees, and an SVD embedding of whom it follows and is followed by.
"""

import argparse
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from measure import against_limit, machine, measured

from analytics.dataset import read_export
from analytics.evaluation.benchmark import Protocol, benchmark
from analytics.models.default import signals
from analytics.models.gnn import trainer

NODES, LABELLED, FEATURES, EDGES = 410_199, 10_199, 788, 50_000_000
SHARES = (0.3, 0.3, 0.08, 0.1, 0.04, 0.08, 0.1)  # of the seven relations


def write_export(folder: Path) -> None:
    """In MGTAB's own layout. Degrees are skewed, seven edges in ten stay within a class, and features predict it."""
    folder.mkdir(parents=True)
    random = np.random.default_rng(0)
    x = random.standard_normal((NODES, FEATURES), np.float32)
    x[:, 20:60] += 0.1 * (np.arange(NODES) % 2)[:, None]
    source, target = ((NODES // 2 * random.random(EDGES) ** 2).astype(np.int64) * 2 for _ in range(2))
    side = random.random(EDGES) < 0.5
    tensors = {
        "features": x,
        "edge_index": np.stack([source + side, target + (side ^ (random.random(EDGES) > 0.7))]),
        "edge_type": np.repeat(np.arange(7), np.round(np.array(SHARES) * EDGES).astype(int)),
        "edge_weight": np.ones(EDGES, np.float32),
        "labels_bot": np.arange(LABELLED) % 2,
    }
    for name, array in tensors.items():
        torch.save(torch.from_numpy(array), folder / f"{name}.pt")


def size(folder: Path, model: str, epochs: int) -> None:
    if not (folder / "export").exists():
        write_export(folder / "export")
    program = (
        f"from analytics import cli; from analytics.models.gnn import trainer; trainer.EPOCHS = {epochs}; cli.main()"
    )
    line = ["train", "--task=bot", f"--model={model}", f"--export={folder / 'export'}", f"--out={folder / 'model'}"]
    with measured() as found:
        card = json.loads(subprocess.check_output([sys.executable, "-c", program, *line, "--json"]))
    memory = f"{found.peak_gb:.1f} GB {against_limit(found.peak_gb, 8)}"
    print(f"{model}: {found.seconds:.0f} s, {memory}, accuracy {card['accuracy']:.3f}")


def accuracy(export: Path, model: str, seeds: int) -> None:
    data = read_export(export).with_relations()
    found = signals.Inputs.of(signals.fit_features(data), data)
    own = found.rows(np.arange(len(data))).own
    ties = found.table[:, [at for at, name in enumerate(found.columns) if name.startswith("ties_")]]
    data = replace(data, x=np.hstack([data.x[:, :20], (ties - ties.mean(0)) / ties.std(0), 3 * own]))
    data = replace(data, manifest=replace(data.manifest, features=[f"text_{at}" for at in range(data.x.shape[1])]))
    for task in ("bot", "stance"):
        for batches in ("full", "sampled"):
            (result,) = benchmark(data, task, [model], Protocol(seeds=seeds, batches=batches))
            spread = "" if result.accuracy_std is None else f" ± {result.accuracy_std:.4f}"
            print(f"{task}, {batches}: {result.accuracy:.4f}{spread}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("size", "accuracy"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="botrgcn")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--epochs", type=int, default=trainer.EPOCHS)
    options = parser.parse_args()
    print(machine())
    if options.what == "size":
        size(options.folder, options.model, options.epochs)
    else:
        accuracy(options.folder, options.model, options.seeds)
