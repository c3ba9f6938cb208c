"""An export's tensors. The project's own copies are NumPy's files, since importing torch takes longer than most
commands' work. They become torch's when an export is written for the user.
"""

import zipfile
from pathlib import Path

import numpy as np

OURS, TORCHS = ".npy", ".pt"


def has_file(path: Path) -> bool:
    return path.exists() or (path.suffix == TORCHS and path.with_suffix(OURS).exists())


def write_tensor(path: Path, array: np.ndarray, dtype: type) -> None:
    """In the project's form. `path` is the name that it has in an export."""
    np.save(path.with_suffix(OURS), np.require(array, dtype, "C"), allow_pickle=False)


def read_tensor(path: Path) -> np.ndarray:
    """In either form. It is memory-mapped, and writing to it never changes the file."""
    if not path.exists():
        return np.asarray(np.load(path.with_suffix(OURS), mmap_mode="c", allow_pickle=False))
    import torch

    return torch.load(path, map_location="cpu", weights_only=True, mmap=zipfile.is_zipfile(path)).detach().numpy()


def name_in_export(name: str) -> str:
    return name.removesuffix(OURS) + TORCHS if name.endswith(OURS) else name


def save_for_torch(source: Path, target: Path) -> None:
    import torch

    with target.open("wb") as file:  # through Python, so that a full disk is an OSError
        torch.save(torch.from_numpy(np.load(source, mmap_mode="c")), file)
