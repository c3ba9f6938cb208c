"""Dense operations that torch's defaults make slow on a CPU."""

import torch
from torch import Tensor
from torch.nn import functional


def dropout(x: Tensor, rate: float, training: bool) -> Tensor:
    """Dropout with the rate rounded to a 256th, so that one random 64-bit number decides eight elements.

    Torch's own dropout draws a number for each element on one core, which takes a fifth of a training step.
    """
    if not training or x.device.type != "cpu":
        return functional.dropout(x, rate, training)
    dropped = round(rate * 256)
    draws = torch.empty((x.numel() + 7) // 8, dtype=torch.int64).random_(-(2**63), None).view(torch.uint8)
    return x * (draws[: x.numel()] >= dropped).view(x.shape).to(x.dtype).mul_(256 / (256 - dropped))
