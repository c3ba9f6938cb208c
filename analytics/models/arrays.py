"""Stores nested dictionaries of dense and sparse arrays in a folder, without pickles. Reading memory-maps them."""

import json
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

_CONTENTS = "contents.json"


def write_arrays(folder: Path, arrays: dict[str, Any]) -> None:
    numbers = count()

    def written(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: written(each) for key, each in value.items()}
        if sparse.issparse(value):
            return [value.shape, *map(written, (value.data, value.indices, value.indptr))]
        np.save(folder / f"{(number := next(numbers))}.npy", value, allow_pickle=False)
        return number

    folder.mkdir()
    (folder / _CONTENTS).write_text(json.dumps(written(arrays)), encoding="utf-8")


def read_arrays(folder: Path) -> dict[str, Any]:
    def read(entry: Any) -> Any:
        if isinstance(entry, dict):
            return {key: read(each) for key, each in entry.items()}
        if isinstance(entry, list):
            return sparse.csr_array(tuple(map(read, entry[1:])), tuple(entry[0]))
        return np.asarray(np.load(folder / f"{entry:d}.npy", mmap_mode="r", allow_pickle=False))

    return read(json.loads((folder / _CONTENTS).read_text(encoding="utf-8")))
