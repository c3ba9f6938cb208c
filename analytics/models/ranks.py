"""The processes (ranks) that `torchrun` has started. Without torchrun there is one."""

import atexit
import os
import socket
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch


def rank() -> int:
    return int(os.environ.get("RANK", 0)) if count() > 1 else 0


def count() -> int:
    return int(os.environ.get("WORLD_SIZE", 1)) if "MASTER_ADDR" in os.environ else 1


def join(name: str) -> None:
    """Start the process group: with NCCL on GPUs, and otherwise with gloo."""
    import torch
    from torch import distributed

    if count() == 1 or distributed.is_initialized():
        return
    if os.environ.get("LOCAL_WORLD_SIZE") == str(count()):  # all ranks are on this machine, so listen on loopback only
        loopback = next(each for _, each in socket.if_nameindex() if each.startswith("lo"))
        for variable in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
            os.environ.setdefault(variable, loopback)
    device = torch.device(name)
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    atexit.register(distributed.destroy_process_group)


def total(value: "torch.Tensor") -> float:
    """The sum over all ranks."""
    from torch import distributed

    if distributed.is_available() and distributed.is_initialized():
        distributed.all_reduce(value)
    return value.item()
