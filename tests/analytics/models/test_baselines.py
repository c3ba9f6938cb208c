"""TwiBot-20's baselines, and outside tools' scores."""

import numpy as np
import pandas as pd
import pytest

from analytics.cli.printing import show_results
from analytics.dataset import read_export
from analytics.evaluation.benchmark import Protocol, as_json, benchmark
from analytics.models.registry import SETS
from analytics.models.twibot import features, recurrent, tabular
from cypher.errors import FlocklensError

ONCE = Protocol(ratio=(50, 20, 30), seeds=1)


@pytest.mark.parametrize(
    ("name", "least"), {"lee": 0.74, "yang": 0.76, "kudugunta": 0.67, "wei": 0.76, "alhosseini": 0.66}.items()
)
def test_a_baseline_learns(exports, name, least, monkeypatch):
    monkeypatch.setattr(recurrent, "EPOCHS", 5)
    monkeypatch.setattr(recurrent.Wei, "SHAPE", (1, True, 16))
    (result,) = benchmark(read_export(exports / "full"), "stance" if name == "wei" else "bot", [name], ONCE, "cpu")
    assert result.auc > least


def test_miller_finds_the_accounts_that_are_unlike_all_humans(exports, monkeypatch):
    monkeypatch.setattr(tabular.Miller, "CONTENT", ("links",))
    data = read_export(exports / "full")
    data.users.loc[
        data.task("bot").y == 1,
        ["followers_count", "friends_count", "listed_count", "statuses_count", "favourites_count"],
    ] = 10**9
    assert benchmark(data, "bot", ["miller"], ONCE)[0].auc > 0.9


def test_digital_dna_finds_the_accounts_that_share_a_pattern(exports, monkeypatch):
    data, random = read_export(exports / "full"), np.random.default_rng(0)
    kinds = [
        [*random.choice(["post", "reply", "retweet"], 20), *["post", "reply", "reply"] * 8 * label]
        for label in data.task("bot").y
    ]
    monkeypatch.setattr(
        features, "timelines", lambda _, rows: ((row, pd.DataFrame({"kind": kinds[row]})) for row in rows)
    )
    assert benchmark(data, "bot", ["cresci"], ONCE)[0].accuracy > 0.95


def test_a_handles_likelihood_is_the_geometric_mean_of_its_bigrams():
    found = features.name_likelihood(pd.Series(["aba", "ab", "z"]))
    assert found[:2] == pytest.approx([(2 / 3 * 1 / 3) ** 0.5, 2 / 3])
    assert np.isnan(found[2])


def test_a_model_without_its_inputs_is_a_slash(exports, capsys):
    results = benchmark(read_export(exports / "profiles"), "bot", SETS["twibot20"], ONCE)
    assert [each["model"] for each in map(as_json, results) if each["accuracy"] is not None] == ["yang"]
    show_results(results)
    lines = capsys.readouterr().out.splitlines()
    assert ["wei", *"//////"] in [line.split() for line in lines]
    assert "alhosseini needs follow edges." in lines


def test_outside_scores_join_the_table(exports, tmp_path):
    data, path = read_export(exports / "full"), tmp_path / "tool.csv"
    scores = pd.DataFrame({"User ID": data.users["id"], "Score": 0.1 + 0.8 * data.task("bot").y})
    scores.to_csv(path, index=False, sep=";", encoding="utf-8-sig")
    (result,) = benchmark(data, "bot", [], ONCE, scores=[path])
    assert (result.model, result.accuracy, result.scored) == ("tool.csv", 1, len(scores))
    for wrong, cause in (
        ({"Score": 4.5}, "from 0 to 1"),
        ({"User ID": "1.44072E+18"}, "rounded"),
        ({"User ID": "0"}, "No id"),
    ):
        scores.assign(**wrong).to_csv(path, index=False)
        with pytest.raises(FlocklensError, match=cause):
            benchmark(data, "bot", [], ONCE, scores=[path])
