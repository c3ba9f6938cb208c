"""A saved model: a folder of JSON, Parquet and plain arrays. Loading one runs no code from it."""

import hashlib
import json
import re
import shutil
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.dataset import ENCODER
from analytics.models import Setup, device_for
from analytics.models.crossfit import CrossFitted
from analytics.training.card import ModelCard
from cypher.errors import FlocklensError, Remedy
from cypher.project import check_version
from cypher.project.files import visible, writing
from cypher.serialise import from_json, to_json

FORMAT_VERSION = 2
CARD = "model.json"
WEIGHTS = "weights.npz"
PREDICTIONS = "predictions.parquet"


@dataclass(frozen=True)
class SavedModel:
    folder: Path
    card: ModelCard
    model: CrossFitted


def checksum(path: Path) -> str | None:
    if not path.exists():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_destination(out: Path) -> None:
    """An existing folder will be renamed, so it must hold a model and nothing else."""
    names = {path.name for path in visible(out)}
    if out.is_file() or (names and not (names <= {CARD, WEIGHTS, ENCODER, PREDICTIONS} and _id_of(out))):
        raise FlocklensError(f"{out} holds files that are not a Flocklens model. Move them, or name a new folder.")


def _id_of(folder: Path) -> str | None:
    try:
        return from_json(ModelCard, json.loads((folder / CARD).read_bytes())).id
    except (OSError, ValueError):
        return None


def save(out: Path, card: ModelCard, model: CrossFitted, export: Path, predictions: pd.DataFrame) -> ModelCard:
    """Write `out` atomically, and return the card with its checksums. An earlier model moves to `<out>.<its id>`."""
    check_destination(out)
    with writing(out) as folder:
        folder.mkdir()
        np.savez(folder / WEIGHTS, allow_pickle=False, **model.state)
        if (export / ENCODER).exists():
            shutil.copyfile(export / ENCODER, folder / ENCODER)
        predictions.to_parquet(folder / PREDICTIONS, index=False)
        card = replace(card, checksums={name: checksum(folder / name) for name in (WEIGHTS, ENCODER)})
        (folder / CARD).write_text(json.dumps(to_json(card), indent=1), encoding="utf-8")
        if _id_of(out):
            out.resolve().rename(_place_for_earlier(out.resolve()))
    return card


def _place_for_earlier(out: Path) -> Path:
    place = out.with_name(f"{out.name}.{re.sub('[^A-Za-z0-9-]', '', _id_of(out) or '')}")
    while place.exists():
        place = place.with_name(f"{place.name}+")
    return place


def load(folder: str | Path, device: str = "auto") -> SavedModel:
    folder = Path(folder)
    if not (folder / CARD).is_file():
        remedy = Remedy(("analytics", "train", "--task", "TASK"), "to save one in the project's models/TASK")
        raise FlocklensError(f"{folder} is not a model: it has no {CARD}.", remedy=remedy)
    try:
        found = json.loads((folder / CARD).read_text(encoding="utf-8"))
        check_version(f"The model {folder}", found["format_version"], FORMAT_VERSION)
        card = from_json(ModelCard, found)
        for name in (WEIGHTS, ENCODER):
            if checksum(folder / name) != card.checksums[name]:
                raise ValueError(f"{name} is missing or was changed")
        with np.load(folder / WEIGHTS, allow_pickle=False) as arrays:
            state = dict(arrays)
    except (ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise FlocklensError(
            f"The model {folder} is damaged ({error}). Copy it again, or delete it and train it again."
        ) from error
    return SavedModel(folder, card, CrossFitted(card.model, Setup(device=device_for(card.model, device)), state))
