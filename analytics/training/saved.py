"""A saved model: a folder of JSON, Parquet and plain arrays. Loading one runs no code from it."""

import hashlib
import json
import shutil
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analytics.dataset import ENCODER
from analytics.models import Setup
from analytics.models.crossfit import CrossFitted
from analytics.models.device import choose_device
from cypher.errors import FlocklensError
from cypher.project import check_version

FORMAT_VERSION = 1
CARD = "model.json"
WEIGHTS = "weights.npz"
PREDICTIONS = "predictions.parquet"
_REQUIRED = {"id", "task", "classes", "model", "relations", "features", "extra_features", "scaler", "text", "reliance"}


@dataclass(frozen=True)
class SavedModel:
    folder: Path
    card: dict[str, Any]
    model: CrossFitted


def checksum(path: Path) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else None


def check_destination(out: Path) -> None:
    if out.is_file() or (out.exists() and any(out.iterdir()) and not (out / WEIGHTS).exists()):
        raise FlocklensError(f"{out} holds something that is not a Flocklens model. Name a new or empty folder.")


def save(
    out: Path, card: dict[str, Any], model: CrossFitted, export: Path, predictions: pd.DataFrame
) -> dict[str, Any]:
    """Write `out`, whole or not at all. A model that is there moves to `<out>.<its id>`. Returns the card."""
    check_destination(out)
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=out.parent) as scratch:
        folder = Path(scratch) / "model"
        folder.mkdir()
        np.savez_compressed(folder / WEIGHTS, allow_pickle=False, **model.state)
        if (export / ENCODER).exists():
            shutil.copyfile(export / ENCODER, folder / ENCODER)
        predictions.to_parquet(folder / PREDICTIONS, index=False)
        checksums = {name: checksum(folder / name) for name in (WEIGHTS, ENCODER)}
        card = {"format_version": FORMAT_VERSION} | card | {"checksums": checksums}
        (folder / CARD).write_text(json.dumps(card, indent=1), encoding="utf-8")
        if (out / WEIGHTS).exists():
            out.rename(_place_for_earlier(out))
        folder.replace(out)
    return card


def _place_for_earlier(out: Path) -> Path:
    try:
        name = "".join(c for c in json.loads((out / CARD).read_text(encoding="utf-8"))["id"] if c.isalnum() or c == "-")
    except (OSError, ValueError, KeyError, TypeError):
        name = "damaged"
    place = out.with_name(f"{out.name}.{name}")
    while place.exists():
        place = place.with_name(f"{place.name}+")
    return place


def load(folder: str | Path, device: str = "auto") -> SavedModel:
    folder = Path(folder)
    if not (folder / CARD).is_file():
        raise FlocklensError(f"{folder} is no model: it has no {CARD}. `analytics train` saves one in models/TASK.")
    try:
        card = json.loads((folder / CARD).read_text(encoding="utf-8"))
        check_version(f"The model {folder}", card["format_version"], FORMAT_VERSION)
        if lost := _REQUIRED - card.keys():
            raise ValueError(f"{CARD} lacks {min(lost)}")
        for name in (WEIGHTS, ENCODER):
            if checksum(folder / name) != card["checksums"][name]:
                raise ValueError(f"{name} is missing or was changed")
        with np.load(folder / WEIGHTS, allow_pickle=False) as arrays:
            state = dict(arrays)
    except (ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise FlocklensError(f"The model {folder} is damaged ({error}). Copy it again, or train it again.") from error
    return SavedModel(folder, card, CrossFitted(card["model"], Setup(device=str(choose_device(device))), state))
