"""Reads and writes a plain tensor's .pt file with NumPy, since importing torch takes longer than most commands' work.

`torch.save` writes an uncompressed ZIP archive: a small pickle that gives the type and shape, and the raw numbers.
"""

import io
import pickle
import struct
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

_STORAGES = {"FloatStorage": "<f4", "LongStorage": "<i8"}
_HEADER = 30  # bytes of a ZIP entry before its name and extra fields, whose lengths are the last four
_ALIGNMENT = 64


def write_tensor(path: Path, array: np.ndarray, dtype: type) -> None:
    """As float32 or int64. The same array gives the same bytes."""
    array = np.ascontiguousarray(array, np.dtype(dtype).newbyteorder("<"))
    numbers, large = zipfile.ZipInfo("archive/data/0"), array.nbytes > 2**30
    # The numbers come first, with an extra field as padding, so that they are aligned when they are memory-mapped.
    padding = -(_HEADER + len(numbers.filename) + 4 + 20 * large) % _ALIGNMENT
    numbers.extra = struct.pack("<2sH", b"FB", padding) + bytes(padding)
    with zipfile.ZipFile(path, "w") as archive:
        with archive.open(numbers, "w", force_zip64=large) as file:
            file.write(array.ravel().view(np.uint8).data)
        for name, content in {"data.pkl": _description(array), "byteorder": b"little", "version": b"3\n"}.items():
            archive.writestr(zipfile.ZipInfo(f"archive/{name}"), content)


def _description(array: np.ndarray) -> bytes:
    """The pickle of `_rebuild_tensor_v2(storage, offset, shape, strides, requires_grad, hooks)`."""

    def plain(*values: object) -> bytes:
        return b"".join(pickle.dumps(value, 2)[2:-1] for value in values)

    def named(module: str, name: str) -> bytes:
        return pickle.GLOBAL + f"{module}\n{name}\n".encode()

    def in_tuple(*parts: bytes) -> bytes:
        return pickle.MARK + b"".join(parts) + pickle.TUPLE

    kind = next(name for name, dtype in _STORAGES.items() if array.dtype == dtype)
    storage = in_tuple(plain("storage"), named("torch", kind), plain("0", "cpu", array.size)) + pickle.BINPERSID
    strides = tuple(int(np.prod(array.shape[axis + 1 :])) for axis in range(array.ndim))
    hooks = named("collections", "OrderedDict") + pickle.EMPTY_TUPLE + pickle.REDUCE
    arguments = in_tuple(storage, plain(0, array.shape, strides, False), hooks)
    return pickle.PROTO + b"\2" + named("torch._utils", "_rebuild_tensor_v2") + arguments + pickle.REDUCE + pickle.STOP


def read_tensor(path: Path) -> np.ndarray:
    """Writing to the array never changes the file. Other people's tensors, in other types or layouts, need torch."""
    try:
        return _mapped(path)
    except (zipfile.BadZipFile, pickle.UnpicklingError):
        import torch

        return torch.load(path, map_location="cpu", weights_only=True).detach().numpy()


class _Description(pickle.Unpickler):
    """Gives a tensor's storage, offset, shape and strides. It imports nothing, so a file can run no code."""

    def find_class(self, module: str, name: str) -> Any:
        known: dict[str, Any] = {f"torch.{kind}": dtype for kind, dtype in _STORAGES.items()}
        known |= {"torch._utils._rebuild_tensor_v2": lambda *given: given[:4], "collections.OrderedDict": dict}
        if f"{module}.{name}" not in known:
            raise pickle.UnpicklingError(f"{module}.{name}")
        return known[f"{module}.{name}"]

    def persistent_load(self, pid: Any) -> Any:
        return pid


def _mapped(path: Path) -> np.ndarray:
    with path.open("rb") as file, zipfile.ZipFile(file) as archive:
        entries = {entry.filename.partition("/")[2]: entry for entry in archive.infolist()}
        (_, dtype, key, *_), offset, shape, strides = _Description(io.BytesIO(archive.read(entries["data.pkl"]))).load()
        numbers = entries[f"data/{key}"]
        if numbers.compress_type or ("byteorder" in entries and archive.read(entries["byteorder"]) != b"little"):
            raise zipfile.BadZipFile("the numbers can't be used as they lie")
        file.seek(numbers.header_offset + _HEADER - 4)
        start = numbers.header_offset + _HEADER + sum(struct.unpack("<HH", file.read(4)))
    if not numbers.file_size:
        return np.zeros(0, dtype).reshape(shape)
    raw, size = np.memmap(path, np.uint8, "c", start, numbers.file_size), np.dtype(dtype).itemsize
    return np.ndarray(shape, dtype, raw, offset * size, [step * size for step in strides])  # which checks the bounds
