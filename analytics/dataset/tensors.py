"""An export's tensors. The project caches them as NumPy files, since importing torch takes longer than most commands.

They are converted to torch's format when an export is written for the user.
"""

from pathlib import Path

import numpy as np

from ingest.tensors import load_array

NUMPY_SUFFIX, TORCH_SUFFIX = ".npy", ".pt"


def has_file(path: Path) -> bool:
    return path.exists() or (path.suffix == TORCH_SUFFIX and path.with_suffix(NUMPY_SUFFIX).exists())


def write_tensor(path: Path, array: np.ndarray, dtype: type) -> None:
    """Write a NumPy file. `path` is the tensor's name in an export, which ends in .pt."""
    np.save(path.with_suffix(NUMPY_SUFFIX), np.require(array, dtype, "C"), allow_pickle=False)


def empty_tensor(path: Path, shape: tuple[int, int]) -> np.ndarray:
    """Like `write_tensor`, for a float32 array that the caller fills a part at a time."""
    return np.lib.format.open_memmap(path.with_suffix(NUMPY_SUFFIX), "w+", np.float32, shape)


def read_tensor(path: Path) -> np.ndarray:
    """Read either format. The array is memory-mapped, and writing to it never changes the file."""
    if not path.exists():
        return np.asarray(np.load(path.with_suffix(NUMPY_SUFFIX), mmap_mode="c", allow_pickle=False))
    return load_array(path)


def name_in_export(name: str) -> str:
    return name.removesuffix(NUMPY_SUFFIX) + TORCH_SUFFIX if name.endswith(NUMPY_SUFFIX) else name


def save_for_torch(source: Path, target: Path) -> None:
    import torch

    with target.open("wb") as file:  # through Python, so that a full disk is an OSError
        torch.save(torch.from_numpy(np.load(source, mmap_mode="c")), file)
