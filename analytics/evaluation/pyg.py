"""An export as PyTorch Geometric's `Data`, with what a researcher needs to train on it and to read the results."""

from pathlib import Path

import torch
from torch_geometric.data import Data

from analytics.dataset import load_data, read_export
from analytics.evaluation import splits


def with_names_and_masks(folder: Path, task: str | None, ratio: splits.Ratio | None, seed: int) -> Data:
    """The masks are the benchmark's for this seed. The tensors are copies, so the folder may be deleted."""
    export, data = read_export(folder), load_data(folder, task).clone()
    data.ids, data.relation_names = export.ids.tolist(), list(export.relations)
    data.feature_names = export.manifest.features
    data.extra_names = export.manifest.extra_features[: data.extra.size(1)]
    if task:
        labelled = export.task(task)
        split = splits.make_split(labelled, ratio or splits.default_ratio(labelled), seed)
        data.class_names = labelled.classes
        for part, rows in split._asdict().items():
            data[f"{part}_mask"] = torch.zeros(len(export), dtype=torch.bool).index_fill(0, torch.as_tensor(rows), True)
    return data
