"""What is said of a model and an audit that are weak, and of whether more labels help."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analytics import audit
from analytics.labelling import curve
from analytics.training import saved
from cypher import labels
from cypher.labels.votes import Annotation
from cypher.project import Project
from cypher.serialise import to_json
from tests.cards import CARD

IDS = np.arange(2000).astype(str)


def keep_model(project, name, learnt, wrong):
    (folder := project.path / "models" / name).mkdir(parents=True)
    (folder / saved.CARD).write_text(json.dumps(to_json(CARD)))
    np.savez(folder / saved.WEIGHTS, ids=IDS[:learnt])
    guesses = np.where(np.isin(np.arange(len(IDS)), wrong), "b", "a")
    pd.DataFrame({"id": IDS, "prediction": guesses}).to_parquet(folder / saved.PREDICTIONS)


@pytest.mark.parametrize(
    ("learnt", "wrong_before", "gain", "verdict"),
    [
        (1000, range(100), 0.098, "still helping"),
        (1000, [0, 1, *range(1000, 2000)], 0, "little or nothing"),  # the queue chose the accounts that it got wrong
        (20, range(4), 0.1, "within the noise"),
    ],
)
def test_models_are_compared_on_the_earlier_ones_accounts(tmp_path, learnt, wrong_before, gain, verdict):
    project = Project(tmp_path)
    labels.annotate(project, "t", [Annotation(id, "someone", "a") for id in IDS.tolist()], "file")
    keep_model(project, "t", 2 * learnt, wrong=[0, 1])
    assert "train again" in str(curve.read(project, "t"))
    keep_model(project, "t.earlier", learnt, wrong_before)
    found = curve.read(project, "t")
    assert [each.labels for each in found.trainings] == [learnt, 2 * learnt]
    assert (found.gain.accounts, found.gain.gain) == (learnt, pytest.approx(gain))
    assert verdict in str(found)


def test_the_interval_of_a_gain_holds_it_95_times_in_100():
    draws = np.random.default_rng(0).multinomial(40, [0.12, 0.04, 0.84], 2000) / 40
    held = [low <= 0.08 <= high for low, high in (curve.paired_interval(won, lost, 40) for won, lost, _ in draws)]
    assert 0.93 < np.mean(held) < 0.98


def test_a_model_is_set_against_the_largest_class():
    baselines = replace(CARD.baselines, majority=replace(CARD.baselines.majority, accuracy=0.4))
    card = replace(CARD, baselines=baselines, confusion=[[50, 10], [20, 20]], tested=100)
    assert "is no better" in replace(card, accuracy=0.58, accuracy_interval=[0.48, 0.67]).weakness
    assert "could be luck" in replace(card, accuracy=0.65, accuracy_interval=[0.55, 0.74]).weakness
    assert replace(card, accuracy=0.8, accuracy_interval=[0.71, 0.87]).weakness is card.as_seeded().weakness is None


def test_an_audit_says_what_its_skipped_accounts_cost():
    truth = ["a", "b"] * 20
    assert audit.estimate([*truth, None], [None] * 41, ["a", "b"]).widening is None
    found = audit.estimate([None] * 10 + truth, [None] * 50, ["a", "b"])
    assert (found.labelled, found.skipped) == (40, 10)
    assert "47 points wide, and would be 32" in found.widening
