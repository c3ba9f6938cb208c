"""Where tensors are computed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from analytics.models import ranks
from cypher.errors import FlocklensError


def choose_device(name: str = "auto") -> torch.device:
    """`auto` is the GPU if there is one."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda" and ranks.count() > 1:
        name = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    kind, _, number = name.partition(":")
    if name != "cpu" and (kind != "cuda" or not (number or "0").isdigit()):
        raise FlocklensError(f"There is no device {name!r}. Use auto, cpu, cuda or cuda:N.")
    if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
        raise FlocklensError(
            f"PyTorch sees {torch.cuda.device_count()} GPUs, so {name} is not there. Use --device cpu."
        )
    return torch.device(name)


@contextmanager
def explaining_full_gpu() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise FlocklensError(
            "The GPU is out of memory. Use --device cpu, --batches sampled, or fewer --relations."
        ) from error
