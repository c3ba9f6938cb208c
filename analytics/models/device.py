"""Where tensors are computed. PyTorch takes seconds to import, so only what is about to use it chooses a device."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING

from filelock import BaseFileLock, FileLock, Timeout

from cypher.errors import FlocklensError
from cypher.output.progress import say
from cypher.project.files import cache_folder

if TYPE_CHECKING:
    import torch

wanted: ContextVar[str] = ContextVar("wanted", default="auto")
_claims: list[BaseFileLock] = []


def _checked(name: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:(0|[1-9][0-9]?))?", name):
        raise FlocklensError(f"There is no device {name!r}. Use auto, cpu, cuda or cuda:N.")
    return name


@contextmanager
def on_device(name: str) -> Iterator[None]:
    """Inside the block, `auto` means this device: for networks, and for every sentence encoder."""
    token = wanted.set(_checked(name))
    try:
        yield
    finally:
        wanted.reset(token)


def choose_device(name: str = "auto", apple: bool = False) -> "torch.device":
    """`auto` is the GPU if there is one that works. With `apple`, that may be a Mac's, on which our GNNs can't run."""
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
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise FlocklensError(
            f"PyTorch sees {torch.cuda.device_count()} GPUs, so {name} is not there. Use --device cpu."
        )
    if fault := _fault(name):
        raise FlocklensError(f"PyTorch can't compute on {name} ({fault}). Use --device cpu.")
    return device


@cache
def _has_cuda() -> bool:
    import torch

    with warnings.catch_warnings(record=True, action="always") as said:  # which is how it tells of an old driver
        available = torch.cuda.is_available()
    if said and not available:
        say(f"Using the CPU, since PyTorch can't reach the GPU ({_first_line(said[0].message)}).")
    return available


@cache
def _or_cpu(name: str) -> str:
    if fault := _fault(name):
        say(f"Using the CPU, since PyTorch can't compute on the GPU ({fault}).")
    return "cpu" if fault else name


def _fault(name: str) -> str | None:
    """PyTorch lists a card that is too old for its build, and fails only at the first operation."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):  # a page about the same fault
            ones = torch.ones(2, 2, device=name)
            (ones @ ones).sum().item()
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
        return _first_line(error)
    return None


def _first_line(error: Warning | Exception | str) -> str:
    return str(error).strip().partition("\n")[0] or repr(error)


@cache
def claim_device(name: str) -> str:
    """For one of several workers on a machine: a GPU that no other has taken, and else the CPU."""
    import torch

    if (first := choose_device(name)).type != "cuda":
        return "cpu"
    for number in range(torch.cuda.device_count()) if first.index is None else [first.index]:
        # By the card's own id, since each worker may be shown other cards, or the same in another order.
        path = cache_folder() / "gpus" / f"{torch.cuda.get_device_properties(number).uuid}.lock"
        with suppress(Timeout):
            (claim := FileLock(path, blocking=False, thread_local=False, is_singleton=True)).acquire()
            _claims.append(claim)  # for as long as the worker lives, as its model does
            return _or_cpu(f"cuda:{number}")
    return "cpu"


@contextmanager
def explaining_full_gpu(mend: str = "Use --device cpu, --batches sampled, or fewer --relations.") -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        import torch

        # Only PyTorch's own allocator for CUDA raises the first. The driver, cuBLAS and Apple's GPU just say so.
        if isinstance(error, torch.OutOfMemoryError) or re.search("out of memory|_ALLOC_FAILED", str(error)):
            raise FlocklensError(f"The GPU is out of memory. {mend}") from error
        raise
