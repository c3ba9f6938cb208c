from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import softmax

from analytics.dataset import read_export
from analytics.evaluation.metrics import calibration_error
from analytics.training import fitting, mix, saved, scoring
from analytics.training.reasons import Explainer
from analytics.training.scoring_cache import ScoringCache
from analytics.training.wording import MIX


def draw(counts, apart, seed=0):
    """Synthetic accounts, with the logits that are right for equal classes."""
    y = np.repeat(np.arange(len(counts)), counts)
    return apart * (apart * np.eye(len(counts))[y] + np.random.default_rng(seed).normal(size=(len(y), len(counts)))), y


@pytest.mark.parametrize("timidity", [1, 0.6])
@pytest.mark.parametrize("counts", [(2910, 90), (2000, 910, 90)])
def test_a_rare_class_gets_its_share_and_is_still_found(counts, timidity):
    (held_out, labels), (others, y) = draw([100] * len(counts), 2), draw(counts, 2, seed=1)
    shift = mix.estimate(timidity * held_out, labels, timidity * others)
    found = softmax(shift.logits(timidity * others), axis=1)
    assert calibration_error(found.max(axis=1), found.argmax(axis=1) == y) < 0.03
    assert found[:, -1].mean() == pytest.approx(0.03, abs=0.015)
    assert (found.argmax(axis=1) == y)[y == y.max()].mean() > 0.3


def test_a_fair_sample_is_left_alone():
    others = draw((1600, 400), 2, seed=99)[0] + np.log([0.8, 0.2])
    for seed in range(10):
        held_out, labels = draw((48, 12), 2, seed)
        assert mix.estimate(held_out + np.log([0.8, 0.2]), labels, others) is None


def test_labels_that_are_only_harder_cases_are_left_alone():
    logits, y = draw((4500, 500), 2)
    logits += np.log([0.9, 0.1])
    chosen = np.random.default_rng(0).random(len(y)) < 0.01 + 0.5 * softmax(logits, axis=1).min(axis=1)
    assert y[chosen].mean() > 0.25
    assert mix.estimate(logits[chosen], y[chosen], logits[~chosen]) is None


def test_scores_that_hardly_tell_the_classes_apart_say_nothing_of_the_mix():
    held_out, labels = draw((100, 100), 0.2)
    assert mix.estimate(held_out, labels, draw((1500, 500), 0.2, seed=1)[0] + [0, 0.3]) is None


def test_predictions_and_reasons_allow_for_the_mix_and_held_out_scores_do_not(exports, tmp_path):
    data = read_export(exports / "profiles")
    y = data.task("bot").y
    bots, humans = np.flatnonzero(y == 1), np.flatnonzero(y == 0)
    count = len(bots) - round(0.03 * (len(y) - 2 * len(bots)))
    labelled = np.isin(np.arange(len(y)), [*bots[:count], *humans[:count]])
    for path in data.folder.iterdir():
        if path.name != "labels_bot.pt":
            (tmp_path / path.name).symlink_to(path)
    torch.save(torch.from_numpy(np.where(labelled, y, -1)), tmp_path / "labels_bot.pt")
    data = replace(data, folder=tmp_path)
    data.named_features()["account_age"][:] = np.random.default_rng(0).normal(3 * y)  # profiles alone tell little

    card = fitting.train(data, "bot", tmp_path / "model")
    model = saved.load(tmp_path / "model")
    table, report = scoring.score(model, data, cache_to=tmp_path / "grounds")
    pd.testing.assert_frame_equal(table, pd.read_parquet(model.folder / saved.PREDICTIONS), atol=1e-5)
    assert "bot has 50% of the model's labels" in report.warnings[-1]
    assert "bot has 50% of the model's labels" in card.protocol
    says_bot = table["prediction"].eq("bot").to_numpy()
    assert (says_bot == y)[labelled].mean() == card.accuracy
    chance = np.where(says_bot, table["confidence"], 1 - table["confidence"])[~labelled]
    before = model.model.predict(scoring.as_trained(model, data))[~labelled]
    assert calibration_error(table["confidence"].to_numpy()[~labelled], (says_bot == y)[~labelled]) < 0.05
    assert chance.mean() < 0.07 < before[:, 1].mean()

    id, prediction, confidence = table[~labelled & ~says_bot].nsmallest(1, "confidence").to_numpy()[0]
    found = Explainer(model, data, ScoringCache.read(tmp_path / "grounds", model.model, data)).explain(id)
    assert (found.prediction, found.confidence) == (prediction, pytest.approx(confidence, abs=1e-4))
    assert MIX in [reason.reason for reason in found.features]

    strangers = replace(data, users=data.users.assign(id="another " + data.users["id"]))
    inputs = model.model.inputs(scoring.as_trained(model, strangers))
    for classes, rows, shifted in (
        (card.classes, humans, True),
        (card.classes, bots, False),
        (["left", "right"], humans, False),
    ):
        assert bool(mix.find_shift(model.model, classes, strangers, inputs, rows)) == shifted

    queued = replace(data, users=data.users.assign(queued_bot=labelled))
    mix.record_labels(model.model, queued, data.task("bot"), np.flatnonzero(labelled))
    assert scoring.score(model, data)[0]["confidence"][~labelled].tolist() == pytest.approx(before.max(axis=1))
