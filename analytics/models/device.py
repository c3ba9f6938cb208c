"""Chooses the CPU or a GPU. PyTorch takes seconds to import, so choose a device only when about to use it."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING

from filelock import BaseFileLock, FileLock, Timeout

from cypher.errors import FlocklensError, Option
from cypher.output.progress import say
from cypher.project.files import cache_folder

if TYPE_CHECKING:
    import torch

wanted: ContextVar[str] = ContextVar("wanted", default="auto")
_claims: list[BaseFileLock] = []
USE_THE_CPU = ("Use ", Option("device", "cpu"), ".")


def _checked(name: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:(0|[1-9][0-9]?))?", name):
        raise FlocklensError(f"There is no device {name!r}. Use auto, cpu, cuda or cuda:N.")
    return name


@contextmanager
def on_device(name: str) -> Iterator[None]:
    """Inside the block, `auto` means this device, for networks and for sentence encoders."""
    token = wanted.set(_checked(name))
    try:
        yield
    finally:
        wanted.reset(token)


def choose_device(name: str = "auto", apple: bool = False) -> "torch.device":
    """`auto` is the GPU if one works. `apple` allows a Mac's GPU, on which our GNNs can't run."""
    import torch

    from analytics.models import ranks

    name = wanted.get() if name == "auto" else _checked(name)
    if name == "auto":
        name = "cuda" if _has_cuda() else "mps" if apple and torch.backends.mps.is_available() else "cpu"
        if ranks.count() == 1:  # ranks that chose differently would wait for each other for ever
            return torch.device(_or_cpu(name))
    if name == "cuda" and ranks.count() > 1:
        name = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= (count := torch.cuda.device_count()):
        raise FlocklensError(f"There is no {name}: PyTorch sees {count} GPUs. ", *USE_THE_CPU)
    if fault := _fault(name):
        raise FlocklensError(f"PyTorch can't compute on {name} ({fault}). ", *USE_THE_CPU)
    return device


@cache
def _has_cuda() -> bool:
    import torch

    with warnings.catch_warnings(record=True, action="always") as caught:  # PyTorch reports an old driver by a warning
        available = torch.cuda.is_available()
    if caught and not available:
        say(f"Using the CPU, since PyTorch can't reach the GPU ({_first_line(caught[0].message)}).")
    return available


@cache
def _or_cpu(name: str) -> str:
    if fault := _fault(name):
        say(f"Using the CPU, since PyTorch can't compute on the GPU ({fault}).")
    return "cpu" if fault else name


def _fault(name: str) -> str | None:
    """Try one small operation. PyTorch lists a card that is too old for its build, and fails only when it is used."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):  # a long warning repeats the error
            ones = torch.ones(2, 2, device=name)
            (ones @ ones).sum().item()
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
        return _first_line(error)
    return None


def _first_line(error: Warning | Exception | str) -> str:
    return str(error).strip().partition("\n")[0] or repr(error)


@cache
def claim_device(name: str) -> str:
    """The device for one of a machine's workers: a GPU that no other worker has taken, or else the CPU."""
    import torch

    if (first := choose_device(name)).type != "cuda":
        return "cpu"
    for number in range(torch.cuda.device_count()) if first.index is None else [first.index]:
        # Lock by the card's UUID, since workers may see different cards, or number them differently.
        path = cache_folder() / "gpus" / f"{torch.cuda.get_device_properties(number).uuid}.lock"
        with suppress(Timeout):
            (claim := FileLock(path, blocking=False, thread_local=False, is_singleton=True)).acquire()
            _claims.append(claim)  # held until the worker exits, like its model
            return _or_cpu(f"cuda:{number}")
    return "cpu"


@contextmanager
def explaining_full_gpu(*advice: str | Option) -> Iterator[None]:
    """Turn running out of GPU memory into an error for the user, which ends with `advice`."""
    try:
        yield
    except RuntimeError as error:
        import torch

        # Only PyTorch's CUDA allocator raises OutOfMemoryError. The driver, cuBLAS and Apple's GPU give a message.
        if isinstance(error, torch.OutOfMemoryError) or re.search("out of memory|_ALLOC_FAILED", str(error)):
            raise FlocklensError("The GPU is out of memory. ", *USE_THE_CPU, *advice) from error
        raise
