"""What scoring computes for a whole collection, cached so that one account can be explained quickly."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from analytics.dataset import Dataset
from analytics.models import part
from analytics.models.arrays import read_arrays, write_arrays
from analytics.models.crossfit import CrossFitted
from analytics.models.default.signals import Inputs
from analytics.training import mix


@dataclass(frozen=True)
class ScoringCache:
    model: CrossFitted  # adapted to any sources that the collection lacks
    inputs: Any
    known: np.ndarray  # whether each row has any data that the model can use
    shift: mix.Shift | None

    @classmethod
    def find(cls, model: CrossFitted, classes: list[str], data: Dataset, inputs: Any, known: np.ndarray) -> Self:
        others = np.flatnonzero(mix.unlabelled(model, data) & known)
        return cls(model, inputs, known, mix.find_shift(model, classes, data, inputs, others))

    def write(self, folder: Path | None) -> None:
        """Only the default model gives reasons, so nothing is cached for a GNN."""
        if folder and isinstance(self.inputs, Inputs):
            arrays = {"inputs": self.inputs.arrays(), "known": self.known, "lacking": self.model.lacking}
            write_arrays(folder, arrays | {"shift": vars(self.shift) if self.shift else {}})

    @classmethod
    def read(cls, folder: Path, model: CrossFitted, data: Dataset) -> Self:
        found = read_arrays(folder)
        inputs = Inputs.from_arrays(part("survey", model.state), data, found["inputs"])
        shift = mix.Shift(float(stored["sharpness"]), stored["offsets"]) if (stored := found["shift"]) else None
        return cls(model.adapted(str(found["lacking"])), inputs, found["known"], shift)
