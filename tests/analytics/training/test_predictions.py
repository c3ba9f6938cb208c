import json
import re
import shutil
import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest

from analytics.dataset import read_export
from analytics.models.gnn import trainer
from analytics.training import fitting, saved, scoring, wording
from analytics.training.predictions import explain_on_graph, predict_on_graph, train_on_graph
from analytics.training.reasons import Explainer
from analytics.training.scoring_cache import ScoringCache
from cypher.errors import FlocklensError
from ingest import loader
from ingest.label_files import import_labels
from ingest.synthetic.words import LEANING
from tests.samples import command, nodes


def test_the_card_has_held_out_scores_beside_the_baselines(models):
    card = saved.load(models / "full").card
    assert (card.tested, card.f1_of) == (300, "macro")
    assert card.accuracy_interval[0] > card.baselines.stump.accuracy > card.baselines.majority.accuracy
    assert card.accuracy < 0.99
    assert card.calibration_error < 0.08


@pytest.mark.parametrize("name", ["default", "botrgcn"])
def test_a_loaded_model_repeats_its_out_of_fold_predictions(exports, tmp_path, name, monkeypatch):
    monkeypatch.setattr(trainer, "EPOCHS", 15)
    data = read_export(exports / "full")
    card = fitting.train(data, "bot", tmp_path / "model", fitting.TrainingOptions(name))
    predictions, report = scoring.score(saved.load(tmp_path / "model"), data)
    pd.testing.assert_frame_equal(predictions, pd.read_parquet(tmp_path / "model" / saved.PREDICTIONS), atol=1e-5)
    assert report.warnings == []
    assert (card.reliance.coverage["acquaintances"] > 0) == (name == "default")  # here no shared target is left out
    assert (predictions["prediction"].eq("bot") == data.task("bot").y).mean() == card.accuracy


def test_a_model_scores_another_collection_with_its_own_scaler_and_encoder(exports, models):
    model, other = saved.load(models / "full"), read_export(exports / "other")
    assert other.manifest.scaler != model.card.scaler
    predictions, report = scoring.score(model, other)
    truth = np.array(model.card.classes)[other.task("stance").y]
    assert (predictions["prediction"] == truth).mean() > 0.6
    assert "ties to the accounts that it was trained on" in report.warnings[0]
    other.x[:] = 0  # the export's own encoding plays no part
    pd.testing.assert_frame_equal(scoring.score(model, other)[0], predictions)


@pytest.mark.parametrize(
    ("model", "export", "lacking"),
    [("profiles", "follows", "no profiles"), ("full", "profiles", "no tweets"), ("follows", "other", "no ties")],
)
def test_data_that_lacks_what_the_model_relies_on_is_refused(exports, models, model, export, lacking):
    with pytest.raises(FlocklensError, match=lacking):
        scoring.score(saved.load(models / model), read_export(exports / export))


def test_unlike_data_is_said_to_be_so(exports, models):
    data = read_export(exports / "other")
    assert scoring.score(saved.load(models / "profiles"), data)[1].warnings == []
    data.users["followers_count"] *= 1000
    (warning,) = scoring.score(saved.load(models / "profiles"), data)[1].warnings
    assert "unlike those that the model was trained on, most of all in: followers" in warning


def test_reasons_name_the_planted_words_and_real_neighbours(exports, models):
    model, data = saved.load(models / "full"), read_export(exports / "full")
    predictions, y = scoring.score(model, data)[0], data.task("stance").y
    explainer = Explainer(model, data, scoring.build_cache(model, data)[0])
    for id, prediction, confidence in predictions.nlargest(5, "confidence").to_numpy():
        found = explainer.explain(id)
        assert (found.id, found.prediction, found.confidence) == (
            id,
            prediction,
            pytest.approx(confidence, abs=1e-4),
        )
        number = model.card.classes.index(prediction)
        assert {term.removeprefix("#dam") for term in found.terms} & set(LEANING[number])
        assert found.features[0].effect > 0
        assert {y[data.ids == other.id].item() for other in found.neighbours} == {number}
        assert all(other.relations for other in found.neighbours)


def test_a_changed_or_newer_model_is_refused_and_no_pickle_is_loaded(models, tmp_path):
    folder = shutil.copytree(models / "profiles", tmp_path / "model")
    np.savez(folder / saved.WEIGHTS, pools=np.array([{}], object))
    with pytest.raises(FlocklensError, match="was changed"):
        saved.load(folder)
    card = json.loads((folder / saved.CARD).read_text())
    card["checksums"][saved.WEIGHTS] = saved.checksum(folder / saved.WEIGHTS)
    (folder / saved.CARD).write_text(json.dumps(card))
    with pytest.raises(FlocklensError, match="allow_pickle=False"):
        saved.load(folder)
    (folder / saved.CARD).write_text(json.dumps(card | {"format_version": 9}))
    with pytest.raises(FlocklensError, match="format version 9"):
        saved.load(folder)


def test_other_files_are_never_replaced_by_a_model(exports, tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(FlocklensError, match="not a Flocklens model"):
        fitting.train(read_export(exports / "profiles"), "bot", tmp_path)


def test_a_stored_scoring_cache_gives_the_same_reasons_for_a_model_that_was_adapted(exports, models, tmp_path):
    model, data = saved.load(models / "full"), read_export(exports / "other")
    cached = scoring.build_cache(model, data)[0]
    cached.write(tmp_path / "grounds")
    kept = ScoringCache.read(tmp_path / "grounds", model.model, data)
    assert kept.model.lacking == "acquaintances"
    for id in data.users["id"][:3]:
        assert Explainer(model, data, kept).explain(id) == Explainer(model, data, cached).explain(id)


def test_every_reason_is_a_short_sentence(exports, models):
    columns = scoring.build_cache(saved.load(models / "full"), read_export(exports / "full"))[0].inputs.columns
    own = [name for name in read_export(exports / "full").named_features() if "verified" not in name]
    for name, high in product([*columns, *own, *(f"everyone:{name}" for name in own)], (True, False)):
        assert re.fullmatch(r"[A-Z][^_:{]{15,150}", wording.sentence(name, high, 0.5))
    assert wording.sentence("followers_count", True, 0.829) == "It has more followers than 82% of accounts"
    assert wording.sentence("geo_enabled", False, 0.6) == "It does not share its location"
    assert wording.sentence("friends:ties_sharers", False, 0.72) == (
        "Accounts that it follows have few ties by hashtags or links (fewer than for 72% of accounts)"
    )


def test_scores_and_reasons_import_neither_torch_nor_scikit_learn(exports, models):
    script = """
import sys
from analytics import refresh, sides
from analytics.dataset import read_export
from analytics.training import predictions, saved, scoring
data, model = read_export(sys.argv[1]), saved.load(sys.argv[2])
scoring.score(model, data)
predictions.Explainer(model, data, scoring.build_cache(model, data)[0]).explain(data.users["id"][0])
assert not {"torch", "sklearn"} & set(sys.modules)
"""
    own = exports / "other as the project has it"
    assert subprocess.run([sys.executable, "-c", script, own, models / "full"]).returncode == 0


def test_predictions_in_the_graph_name_their_model(exports, models, graph, collection, monkeypatch):
    loader.load(graph.project, [exports / "users.jsonl"])
    (graph.project.path / "follows.csv").write_text("follower,followee\nunknown,10000000001\n")
    loader.load(graph.project, [graph.project.path / "follows.csv"])
    report = json.loads(command("analytics", "predict", models / "profiles", "--json").stdout)
    users = nodes(graph, "User")
    assert (report["predicted"], report["unknown"], "pred_bot" in users.pop("unknown")) == (300, 1, False)
    assert {user["model_bot"] for user in users.values()} == {report["model"]}
    assert (
        f": {users['10000000001']['pred_bot']}, with"
        in command("analytics", "explain", "10000000001", "--task", "bot").stdout
    )
    with pytest.raises(FlocklensError, match="no prediction for unknown"):
        explain_on_graph(graph, "bot", "unknown")

    import_labels(graph.project, collection / "bot.csv", "bot")
    first, second = (train_on_graph(graph, "bot", fitting.TrainingOptions(seed=seed)).id for seed in (0, 1))
    assert nodes(graph, "User")["10000000001"]["model_bot"] == second
    with monkeypatch.context() as patch:
        patch.delattr(scoring, "build_cache")  # training has left them
        found = explain_on_graph(graph, "bot", "10000000001")
    shutil.rmtree(graph.project.path / "cache")
    assert explain_on_graph(graph, "bot", "10000000001") == found
    assert predict_on_graph(graph, graph.project.path / "models" / f"bot.{first}").model == first
    assert explain_on_graph(graph, "bot", "10000000001").model == first
