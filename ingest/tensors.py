"""Reads a data set that was published as PyTorch tensors, in MGTAB's layout or in BotRGCN's.

Both `ingest load` and the commands that take an export read such a folder here. No code in a file is ever run.
"""

import re
import zipfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cypher.errors import Option
from cypher.schema import FIXED_CLASSES, MAX_OWN_RELATIONS, RELATION_NAMES
from ingest import feature_names
from ingest.records import BadRecord

MGTAB, BOTRGCN = "MGTAB", "BotRGCN"
_BOTRGCN_BLOCKS = {f"{name}_tensor.pt": name for name in ("des", "tweets", "num_properties", "cat_properties")}
_SPLITS = {"train": "train_idx.pt", "val": "val_idx.pt", "test": "test_idx.pt"}
_FILES = re.compile(r"features\.pt|edge_(index|type|weight)\.pt|label\.pt|labels_[a-z][a-z0-9_]{0,63}\.pt")
_MAX_REPEATED = 10**8
# BotRGCN's own repository saves no split for TwiBot-20. Its rows are those of train.json, dev.json and test.json.
_TWIBOT20_ROWS, _TWIBOT20_SPLIT = 229_580, {"train": 8278, "val": 2365, "test": 1183}


class BadTensors(BadRecord):
    """The files don't make a data set."""


@dataclass(frozen=True)
class TensorSet:
    """An account is a row, and its id is the row's number."""

    layout: str
    blocks: dict[str, np.ndarray]  # float32 tables of features, by name. NaN is a missing value
    relations: tuple[str, ...]  # the name of each value of `edge_type`
    edge_index: np.ndarray
    edge_type: np.ndarray
    edge_weight: np.ndarray
    labels: dict[str, np.ndarray]  # by task, for each row; -1 is unlabelled
    splits: np.ndarray  # train, val, test or "", for each row
    remarks: list[str]  # what was assumed

    def __len__(self) -> int:
        return len(self.splits)

    @property
    def feature_names(self) -> list[str]:
        names = [f"{name}_{at}" for name, block in self.blocks.items() for at in range(block.shape[1])]
        is_mgtabs = self.layout == MGTAB and len(names) >= len(feature_names.MGTAB_PROPERTIES)
        return feature_names.of_mgtab(len(names)) if is_mgtabs else names

    def classes(self, task: str) -> list[str]:
        """The classes of a task that MGTAB does not have are named by their numbers."""
        return list(FIXED_CLASSES.get(task) or map(str, range(self.labels[task].max(initial=0) + 1)))


def belongs(name: str) -> bool:
    """Whether a file of this name is part of one of the layouts."""
    return name in _BOTRGCN_BLOCKS or name in _SPLITS.values() or _FILES.fullmatch(name) is not None


def layout_of(names: Collection[str]) -> str | None:
    """The layout of a folder with files of these names."""
    return MGTAB if "features.pt" in names else BOTRGCN if _BOTRGCN_BLOCKS.keys() & set(names) else None


def load_array(path: Path) -> np.ndarray:
    """A file of one tensor, or of a list of numbers. It is memory-mapped if its format allows."""
    import torch

    found = torch.load(path, map_location="cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
    tensor = torch.as_tensor(found).detach()
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy()


def read(files: Mapping[str, Path], swap_follows: bool = False) -> TensorSet:
    """`files` are by name. With `swap_follows`, BotRGCN's edges of type 0 lead to followers instead of friends."""
    layout, remarks = layout_of(files) or MGTAB, list[str]()
    blocks = _blocks(files, layout)
    rows = len(next(iter(blocks.values())))
    index = _numbers(files, "edge_index.pt", range(rows), "accounts that are not there")
    types = _numbers(files, "edge_type.pt", range(len(RELATION_NAMES) + MAX_OWN_RELATIONS), "unknown relations").ravel()
    weight = _array(files, "edge_weight.pt").ravel() if "edge_weight.pt" in files else np.ones(len(types))
    index = index.T if index.shape == (len(types), 2) and len(types) != 2 else index
    if index.shape != (2, len(types)) or len(weight) != len(types):
        raise BadTensors("the edge files disagree on the number of edges")
    if not np.isfinite(weight := weight.astype(np.float32)).all():
        raise BadTensors("some values in edge_weight.pt are not finite")
    known = RELATION_NAMES if layout == MGTAB else RELATION_NAMES[:2]
    count = max(types.max(initial=0) + 1, 7 if layout == MGTAB else 2)
    relations = (*known, *(f"type_{number}" for number in range(len(known), count)))[:count]
    if layout == BOTRGCN:
        types = types if swap_follows else np.where(types < 2, 1 - types, types)
        remarks += _on_botrgcn(files, swap_follows)
        first, second = (np.unique(index[0, types == at] * rows + index[1, types == at]) for at in (0, 1))
        if len(first) and np.array_equal(first, second):
            remarks.append("Both types hold the same edges, so the graph has every follow in both directions.")
    labels = _labels(files, rows)
    splits = _splits(files, rows)
    if not splits.any() and rows == _TWIBOT20_ROWS and _is_twibot20(labels):
        splits[: sum(_TWIBOT20_SPLIT.values())] = np.repeat(list(_TWIBOT20_SPLIT), list(_TWIBOT20_SPLIT.values()))
        remarks.append("The folder has no split. Its sizes are TwiBot-20's, so that set's split by rows was taken.")
    index, types = index.astype(np.int32), types.astype(np.int8)
    return TensorSet(layout, blocks, relations, index, types, weight, labels, splits, remarks)


def _on_botrgcn(files: Mapping[str, Path], swapped: bool) -> list[str]:
    first, second = ("follower", "friend") if swapped else ("friend", "follower")
    swap = Option("reverse-friend-edges")
    remarks = [
        f"The files don't name their relations. Type 0 was taken as {first} and 1 as {second}; {swap} swaps them."
    ]
    if absent := [name for name in _BOTRGCN_BLOCKS if name not in files]:
        remarks.append(f"The folder lacks {' and '.join(absent)}, so those features are absent.")
    return remarks


def _is_twibot20(labels: dict[str, np.ndarray]) -> bool:
    return "bot" in labels and np.array_equal(np.flatnonzero(labels["bot"] >= 0), range(sum(_TWIBOT20_SPLIT.values())))


def _blocks(files: Mapping[str, Path], layout: str) -> dict[str, np.ndarray]:
    wanted = {"features.pt": "feature"} if layout == MGTAB else _BOTRGCN_BLOCKS
    blocks = {}
    for file in (file for file in wanted if file in files):
        block = _array(files, file).astype(np.float32, copy=False)
        block = block[:, None] if block.ndim == 1 else block
        if block.ndim != 2 or not block.size:
            raise BadTensors(f"{file} is not a table with a row for each account")
        if np.isinf(block).any():
            raise BadTensors(f"some values in {file} are not finite")
        blocks[wanted[file]] = block
    if len({len(block) for block in blocks.values()}) != 1:
        raise BadTensors("the files of features disagree on the number of accounts")
    return blocks


def _labels(files: Mapping[str, Path], rows: int) -> dict[str, np.ndarray]:
    """Where a file is shorter than the features, as in TwiBot-20, only the first rows are labelled."""
    labels = {}
    for file in sorted(name for name in files if name.startswith("label")):
        task = "bot" if file == "label.pt" else file.removeprefix("labels_").removesuffix(".pt")
        classes = len(FIXED_CLASSES[task]) if task in FIXED_CLASSES else rows
        y = _numbers(files, file, range(-1, classes), f"classes that the task {task} does not have")
        if y.size > rows or y.size != len(y):
            raise BadTensors(f"{file} does not fit the accounts")
        labels[task] = np.pad(y.ravel(), (0, rows - y.size), constant_values=-1)
    return labels


def _splits(files: Mapping[str, Path], rows: int) -> np.ndarray:
    """Each file holds the numbers of its rows, or a mask."""
    splits = np.full(rows, "", "<U5")
    for split, file in _SPLITS.items():
        if file in files:
            chosen = _array(files, file)
            chosen = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
            chosen = _whole(chosen, file, range(rows), "accounts that are not there")
            if (splits[chosen] != "").any():
                raise BadTensors(f"{file} names accounts that are also in another part of the split")
            splits[chosen] = split
    return splits


def _array(files: Mapping[str, Path], name: str) -> np.ndarray:
    if name not in files:
        raise BadTensors(f"{name} is missing")
    try:
        found = np.atleast_1d(load_array(files[name]))
    except Exception as error:  # a damaged file fails in many ways
        raise BadTensors(f"{name} is damaged, or is not a plain tensor; pickled objects are never loaded") from error
    if found.size > files[name].stat().st_size + _MAX_REPEATED:  # a tensor can store one value, and repeat it
        raise BadTensors(f"{name} repeats its values over the limit of {_MAX_REPEATED:,} times")
    return found


def _numbers(files: Mapping[str, Path], name: str, allowed: range, others: str) -> np.ndarray:
    return _whole(_array(files, name), name, allowed, others)


def _whole(found: np.ndarray, name: str, allowed: range, others: str) -> np.ndarray:
    """Some sets save whole numbers as floats."""
    if found.size and not (allowed.start <= found.min() <= found.max() < allowed.stop and not np.any(found % 1)):
        raise BadTensors(f"{name} names {others}")
    return found.astype(np.int64, copy=False)
