"""What the networks read besides `x`, on small synthetic data sets."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analytics.dataset import Dataset, Task
from analytics.dataset.manifest import Manifest
from analytics.features.encoding import NO_TEXT
from analytics.models import Setup
from analytics.models.crossfit import CrossFitted
from analytics.models.gnn import features, trainer

ROWS = 200
Y = np.arange(ROWS) % 2
TASK = Task("side", ["a", "b"], np.where(np.arange(ROWS) < 100, Y, -1), np.arange(ROWS), np.full(ROWS, ""))


def data_set(own=None, targets=()):
    """Accounts without profiles, text or edges. `targets` are pairs of a row and an id."""
    own = np.zeros((ROWS, 0)) if own is None else own[:, None]
    manifest = Manifest(
        relations=[], features=[], own_features=["a"] * own.shape[1], extra_features=[], scaler={}, text=NO_TEXT
    )
    x, users = np.hstack([np.zeros((ROWS, 20)), own], dtype=np.float32), pd.DataFrame({"id": map(str, range(ROWS))})
    edges = (np.zeros((2, 0), np.int32), np.zeros(0, np.int8), np.zeros(0, np.float32))
    targets = pd.DataFrame(list(targets), columns=["row", "target"]).assign(kind="retweet", count=1)
    return Dataset(Path(), manifest, users, x, x[:, :0], (), *edges, targets.astype({"target": "category"}))


def accuracy(data, batches="full"):
    model = trainer.Gnn("botrgcn", Setup(batches=batches))
    model.fit(data, TASK, np.arange(80), np.arange(80, 100))
    return (model.predict(data).argmax(axis=1) == Y)[100:].mean()


@pytest.fixture(autouse=True)
def brief(monkeypatch):
    monkeypatch.setattr(trainer, "EPOCHS", 25)


def test_a_few_huge_values_do_not_hide_a_column():
    counts = np.random.default_rng(0).lognormal(2 + 2 * Y, 0.4)
    counts[:4] = 1e7
    assert accuracy(data_set((counts - counts.mean()) / counts.std())) > 0.9


@pytest.mark.parametrize("batches", ["full", "sampled"])
def test_accounts_are_told_apart_by_targets_that_are_no_rows(batches):
    random = np.random.default_rng(0)
    pairs = [(row, f"outlet {2 * number + Y[row]}") for row in range(ROWS) for number in random.choice(9, 3, False)]
    assert accuracy(data_set(targets=pairs), batches) > 0.9


def test_only_shared_targets_outside_the_rows_are_kept_and_are_found_again_by_id():
    data = data_set(targets=[(0, "p"), (1, "p"), (2, "q"), (3, "q"), (4, "alone"), (5, "7"), (6, "7")])
    state = features.fit(data)
    assert state["targets"].tolist() == ["p", "q"]
    x, elsewhere = (features.NodeFeatures(state, each)[:] for each in (data, data_set(targets=[(9, "q"), (8, "new")])))
    assert np.flatnonzero(elsewhere.any(axis=1)).tolist() == [9] and elsewhere[9].tolist() == x[2].tolist()


def test_a_model_of_an_earlier_release_reads_neither_targets_nor_scales(monkeypatch):
    monkeypatch.setattr(trainer, "EPOCHS", 2)
    plain = replace(data_set(), x=np.random.default_rng(0).normal(0, 5, (ROWS, 24)).astype(np.float32))
    model = CrossFitted("gcn", Setup())
    model.fit(plain, TASK, np.arange(100), np.arange(0))
    assert not [name for name in model.state if "survey" in name or "shortcut" in name]  # as those releases saved it
    with_targets = replace(plain, targets=data_set(targets=[(0, "p"), (1, "p")]).targets)
    assert np.array_equal(CrossFitted("gcn", Setup(), model.state).predict(with_targets), model.predict(plain))
