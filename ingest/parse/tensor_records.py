"""Writes a data set of tensors as records: each row's features and labels, and each edge."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa

from ingest import tensors
from ingest.files.input_file import Input
from ingest.parse.chunks import write_part
from ingest.readers.platforms import scoped
from ingest.records import Origin, reading
from ingest.tensors import TensorSet

ANNOTATOR = "data set"
VALUES_PER_PART = 2**23
_IDS = "Accounts are named by their rows, from {}. These numbers are no ids on any platform."


def write(file: Input, folder: Path, origin: Origin) -> tuple[dict[str, int], list[str]]:
    """Returns how many records of each kind there are, and remarks for the user."""
    with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as scratch:
        paths = {each.parts[-1]: _on_disk(each, Path(scratch)) for each in file.companions}
        found = tensors.read(paths, origin.reverse_friend_edges)
        ids = pa.array([scoped(origin.platform, str(row)) for row in range(len(found))])
        _write_features(found, ids, folder)
    _write_edges(found, ids, folder)
    counts = {"accounts": len(found), "edges": len(found.edge_type), "labels": _write_labels(found, ids, folder)}
    formats = {f"{found.layout} {what}": count for what, count in counts.items() if count}
    return formats, [_IDS.format(f"{ids[0]} to {ids[-1]}"), *found.remarks]


def _on_disk(file: Input, scratch: Path) -> Path:
    """A file in a zip is unpacked first, so that it can be memory-mapped."""
    if not file.members:
        return file.path
    with file.unpacked() as (packed, _), (scratch / file.parts[-1]).open("wb") as copy, reading(1):
        shutil.copyfileobj(packed, copy)
    return scratch / file.parts[-1]


def _write_features(found: TensorSet, ids: pa.Array, folder: Path) -> None:
    names = found.feature_names
    step = max(VALUES_PER_PART // len(names), 1)
    for number, start in enumerate(range(0, len(found), step)):
        values = np.hstack([block[start : start + step] for block in found.blocks.values()])
        lists = pa.FixedSizeListArray.from_arrays(values.ravel(), len(names)).cast(pa.list_(pa.float32()))
        rows = np.arange(start, start + len(values))
        write_part(folder, "features", number, [ids.take(rows), pa.repeat("\n".join(names), len(rows)), lists, rows])


def _write_edges(found: TensorSet, ids: pa.Array, folder: Path) -> None:
    step = VALUES_PER_PART // 4
    for number, start in enumerate(range(0, len(found.edge_type), step)):
        part = slice(start, start + step)
        ends = [ids.take(end[part]) for end in found.edge_index]
        relations = pa.array(found.relations).take(found.edge_type[part])
        write_part(folder, "edges", number, [relations, *ends, found.edge_weight[part].astype(float)])


def _write_labels(found: TensorSet, ids: pa.Array, folder: Path) -> int:
    count = 0
    for number, (task, y) in enumerate(found.labels.items()):
        if len(rows := np.flatnonzero(y >= 0)):
            names, splits = pa.array(found.classes(task)).take(y[rows]), found.splits[rows]
            tasks, annotators = (pa.repeat(word, len(rows)) for word in (task, ANNOTATOR))
            columns = [tasks, ids.take(rows), annotators, names, pa.array(splits, mask=splits == "")]
            write_part(folder, "labels", number, columns)
            count += len(rows)
    return count
