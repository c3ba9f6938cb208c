"""The learning curve: whether more labels still help, from the models that were saved as the labels grew."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from analytics.training.card import ModelCard
from analytics.training.saved import CARD, PREDICTIONS, WEIGHTS
from cypher import labels
from cypher.labels import renames
from cypher.project import Project
from cypher.serialise import from_json

NEGLIGIBLE_GAIN = 0.02  # of accuracy
MIN_GROWTH = 1.2  # the later model needs this many times the labels, or the comparison says too little


@dataclass(frozen=True)
class Training:
    model: str
    labels: int
    accuracy: float  # cross-validated on its own labels
    interval: list[float]


@dataclass(frozen=True)
class Gain:
    """The latest model's accuracy minus an earlier model's, on the same accounts."""

    before: int  # labels
    after: int
    accounts: int
    gain: float
    interval: list[float]


@dataclass(frozen=True)
class Curve:
    trainings: list[Training]  # the fewest labels first
    gain: Gain | None

    def __str__(self) -> str:
        if not (found := self.gain):
            return "To see whether more labels help, train, label at least a fifth more, and train again."
        low, high = found.interval
        if low > 0:
            verdict = "More labels were still helping."
        elif high < NEGLIGIBLE_GAIN:
            verdict = "The last labels added little or nothing."
        else:
            verdict = "It is not clear whether more labels help: the change is within the noise."
        return (
            f"{verdict} From {found.before:,} to {found.after:,} labels, accuracy on the same {found.accounts:,} "
            f"accounts changed by {100 * found.gain:+.1f} points (95% interval {100 * low:+.1f} to {100 * high:+.1f})."
        )


@dataclass(frozen=True)
class _Model:
    folder: Path
    card: ModelCard
    ids: np.ndarray  # its training accounts, whose saved predictions are held out


def read(project: Project, task: str) -> Curve:
    """The models with the same options as the latest. The gain is over the one with about half as many labels."""
    models = _models(project, task)
    if not models:
        return Curve([], None)
    latest = models[-1]
    alike = {len(each.ids): each for each in models if _options(each.card) == _options(latest.card)}
    sizes = sorted(size for size in alike if size <= len(latest.ids))
    trainings = [Training((card := alike[n].card).id, n, card.accuracy, card.accuracy_interval) for n in sizes]
    smaller = (size for size in sizes if size * MIN_GROWTH <= len(latest.ids))
    half = min(smaller, key=lambda size: abs(size - len(latest.ids) / 2), default=None)
    return Curve(trainings, _gain(project, task, alike[half], latest) if half else None)


def _models(project: Project, task: str) -> list[_Model]:
    """Oldest first. A damaged folder is skipped, since the user may have emptied it."""
    found = []
    for folder in labels.model_folders(project, task):
        with suppress(OSError, ValueError, KeyError, BadZipFile), np.load(folder / WEIGHTS) as state:
            card = from_json(ModelCard, json.loads((folder / CARD).read_bytes()))
            if not card.seeded and (folder / PREDICTIONS).exists():
                found.append(_Model(folder, card, state["ids"]))
    return sorted(found, key=lambda each: (each.folder == project.model_folder(task), each.card.id))


def _options(card: ModelCard) -> tuple[object, ...]:
    return card.model, card.text.encoder, card.chosen_relations


def _gain(project: Project, task: str, earlier: _Model, latest: _Model) -> Gain | None:
    """Only the earlier model's accounts count. The queue chose later ones because that model was unsure of them."""
    votes, new_names = labels.read(project, task, "training"), renames.read(project, task)
    columns = {
        name: pd.read_parquet(model.folder / PREDICTIONS).set_index("id")["prediction"].replace(new_names)
        for name, model in (("before", earlier), ("after", latest))
    }
    table = pd.DataFrame(columns | {"label": pd.Series(votes.agreed(), dtype=object)}).dropna()
    table = table[table.index.isin(earlier.ids) & table.index.isin(latest.ids)]
    if table.empty:
        return None
    change = (table["after"] == table["label"]).astype(int) - (table["before"] == table["label"]).astype(int)
    groups = len({votes.groups.get(id, id) for id in table.index})
    interval = paired_interval((change > 0).mean(), (change < 0).mean(), groups)
    return Gain(len(earlier.ids), len(latest.ids), len(table), float(change.mean()), interval)


def paired_interval(won: float, lost: float, count: int) -> list[float]:
    """Agresti and Min's (2005) 95% interval for `won - lost`, the shares of pairs that got better and worse."""
    won, lost = ((share * count + 0.5) / (count + 2) for share in (won, lost))
    half = 1.96 * np.sqrt((won + lost - (won - lost) ** 2) / (count + 2))
    return [float(max(won - lost - half, -1)), float(min(won - lost + half, 1))]
