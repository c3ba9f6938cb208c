"""An export as PyTorch Geometric's `Data` or `HeteroData`, with what a researcher needs to train on it."""

from typing import Any

import numpy as np
import pandas as pd
import torch
from torch_geometric.data import Data, HeteroData

from analytics.dataset import Dataset, read_full_tensor
from analytics.dataset.manifest import FullGraph
from analytics.evaluation import splits


def as_data(export: Dataset, task: str | None = None, ratio: splits.Ratio | None = None, seed: int = 0) -> Data:
    """The masks are the benchmark's for this ratio and seed."""
    edges = {name: torch.from_numpy(getattr(export, name)).long() for name in ("edge_index", "edge_type")}
    edges["edge_weight"] = torch.from_numpy(export.edge_weight)
    return Data(**_users(export, task, ratio, seed), **edges, relation_names=list(export.relations))


def as_hetero_data(
    export: Dataset, task: str | None = None, ratio: splits.Ratio | None = None, seed: int = 0
) -> HeteroData:
    """The users and their relations, and from a full export all other nodes and edges."""
    users, graph = _users(export, task, ratio, seed), HeteroData()
    if full := export.manifest.full:
        return _full_graph(export, full, users)
    graph["user"].update(users)
    for number, name in enumerate(export.relations):
        chosen = export.edge_type == number
        graph["user", name, "user"].edge_index = torch.from_numpy(export.edge_index[:, chosen]).long().contiguous()
        graph["user", name, "user"].edge_weight = torch.from_numpy(export.edge_weight[chosen])
    return graph


def _users(export: Dataset, task: str | None, ratio: splits.Ratio | None, seed: int) -> dict[str, Any]:
    manifest = export.manifest
    arrays = {"x": export.x, "extra": export.extra} | {f"y_{name}": export.task(name).y for name in manifest.tasks}
    names = {"ids": export.ids.tolist(), "feature_names": manifest.features, "extra_names": manifest.extra_features}
    if task:
        labelled = export.task(task)
        split = splits.divide(labelled, ratio or splits.default_ratio(labelled), seed)
        arrays["y"], names["class_names"] = labelled.y, labelled.classes
        arrays |= {f"{part}_mask": np.isin(np.arange(len(export)), rows) for part, rows in split._asdict().items()}
    return {name: torch.from_numpy(array) for name, array in arrays.items()} | names


def _full_graph(export: Dataset, full: FullGraph, users: dict[str, Any]) -> HeteroData:
    graph, folder = HeteroData(), export.folder
    graph["user"].update(_with_others(users, pd.read_parquet(folder / "other_users.parquet")["id"].tolist()))
    for name, features in full.features.items():
        table = pd.read_parquet(folder / f"{name}s.parquet", columns=["id", "url"] if name == "url" else ["id"])
        x = read_full_tensor(folder, f"{name}_features.pt", np.float32, (len(table), len(features)))
        graph[name].update({f"{column}s": values.tolist() for column, values in table.items()})
        graph[name].update({"x": torch.from_numpy(x), "feature_names": features})
    count = sum(kind.edges for kind in full.edge_types)
    index = torch.from_numpy(read_full_tensor(folder, "full_edge_index.pt", np.int64, (2, count)))
    weight = torch.from_numpy(read_full_tensor(folder, "full_edge_weight.pt", np.float32, (count,)))
    for kind, span in full.spans():
        if kind.source != "user" or kind.target != "user" or kind.name in export.relations:
            edges = {"edge_index": index[:, span].contiguous(), "edge_weight": weight[span]}
            graph[kind.source, kind.name, kind.target].update(edges)
    return graph


def _with_others(users: dict[str, Any], others: list[str]) -> dict[str, Any]:
    """The accounts that are not rows have no features, no label, and no place in a mask."""
    rows, found = len(users["ids"]), users | {"ids": users["ids"] + others}
    for name, values in users.items():
        if isinstance(values, torch.Tensor):
            unknown = -1 if name == "y" or name.startswith("y_") else 0
            found[name] = torch.cat([values, values.new_full((len(others), *values.shape[1:]), unknown)])
    found["extra"][rows:, [at for at, name in enumerate(users["extra_names"]) if name.startswith("missing_")]] = 1
    return found | {"collected": torch.arange(len(found["ids"])) < rows}
