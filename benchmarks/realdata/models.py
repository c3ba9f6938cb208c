"""Scores of the models on labelled sets. They read exports, so a resumed run needs no Neo4j for them."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from measure import command
from sklearn import metrics
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer

from analytics.dataset import Dataset, Task
from analytics.evaluation import splits
from analytics.evaluation.benchmark import Protocol, benchmark
from analytics.evaluation.metrics import Trial, summarise
from analytics.evaluation.scores import Scores
from analytics.evaluation.trials import trial
from analytics.models import Setup
from analytics.models.gnn import features
from analytics.models.registry import MODELS
from cypher.serialise import to_json
from realdata.scores import Baseline, Score
from realdata.workspace import Workspace

METRICS = {"accuracy": "accuracy", "macro_f1": "macro-F1", "auc": "AUC", "f1": "F1 of bots"}
LSA = "LSA and logistic regression"
NO_ROWS = np.zeros(0, int)


def _fit_and_test(data: Dataset, task: Task, model: str, parts: Sequence[splits.Split]) -> Scores:
    """Each split's number seeds its model, as in `analytics benchmark`."""
    return summarise(task, [trial(MODELS[model](Setup(seed)), data, task, part) for seed, part in enumerate(parts)])


def _score(setting: str, scores: Scores, metric: str, baseline: Baseline | None) -> Score:
    value, spread = getattr(scores, metric), getattr(scores, f"{metric}_std")
    return Score(f"{setting}: {METRICS[metric]}", value, spread, baseline, details=to_json(scores))


def _texts(data: Dataset) -> pd.Series:
    """All the words of each account."""
    posts = pd.read_parquet(data.folder / "posts.parquet", columns=["row", "text"]).dropna()
    return posts.groupby("row")["text"].agg(" ".join).reindex(range(len(data)), fill_value="")


def _lsa() -> Pipeline:
    """TF-IDF of 3 to 5 characters, reduced to 32 directions without the first, which is mostly length."""
    return make_pipeline(
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), min_df=2, sublinear_tf=True),
        TruncatedSVD(33, random_state=0),
        FunctionTransformer(lambda vectors: vectors[:, 1:]),
        Normalizer(),
    )


def _regression(x: np.ndarray, y: np.ndarray) -> LogisticRegression:
    return LogisticRegression(C=3, class_weight="balanced").fit(x, y)


def _beside_lsa(setting: str, data: Dataset, task: Task, parts: Sequence[splits.Split]) -> Score:
    """The default model's macro-F1, and that of a short scikit-learn script on the same splits."""
    x = _lsa().fit_transform(_texts(data))
    trials = [Trial(test, _regression(x[train], task.y[train]).predict_proba(x[test])) for train, _, test in parts]
    baseline = Baseline(LSA, summarise(task, trials).macro_f1)
    setting = f"`default` on {task.name} with `--text {data.manifest.text.encoder}`, {setting}"
    return _score(setting, _fit_and_test(data, task, "default", parts), "macro_f1", baseline)


def _folds(task: Task, tests: Sequence[np.ndarray]) -> list[splits.Split]:
    return [splits.Split(np.setdiff1d(np.flatnonzero(task.y >= 0), test), NO_ROWS, test) for test in tests]


def random_splits(
    workspace: Workspace,
    name: str,
    task: str,
    split: str,
    model: str = "default",
    seeds: int = 10,
    **baselines: Baseline,
) -> Iterator[Score]:
    """The splits of `analytics benchmark --split`. Each further keyword names a metric, and gives its baseline."""
    data = workspace.export(name)
    labels = data.task(task)
    parts = [splits.random_split(labels, splits.parse_ratio(split), seed) for seed in range(seeds)]
    scores = _fit_and_test(data, labels, model, parts)
    for metric in baselines or ["accuracy"]:
        yield _score(f"`{model}` on {task}, {split}, {seeds} splits", scores, metric, baselines.get(metric))


def five_folds(
    workspace: Workspace, name: str, model: str = "default", baseline: Baseline | None = None
) -> Iterator[Score]:
    data = workspace.export(name)
    task = data.task("bot")
    parts = _folds(task, splits.deal(task, np.flatnonzero(task.y >= 0), [1] * 5, 0))
    scores = summarise(task, [trial(MODELS[model](Setup()), data, task, part) for part in parts])
    yield _score(f"`{model}` on bot, five folds", scores, "auc", baseline)


def few_labels(
    workspace: Workspace, name: str, labels: int = 30, draws: int = 10, text: str | None = None
) -> Iterator[Score]:
    """The labels are drawn with each class in proportion, and all other labelled accounts are tested."""
    data = workspace.export(name, text)
    task = data.task("stance")
    rows = np.flatnonzero(task.y >= 0)
    drawn = (train_test_split(rows, train_size=labels, stratify=task.y[rows], random_state=n) for n in range(draws))
    parts = [splits.Split(np.sort(train), NO_ROWS, np.sort(test)) for train, test in drawn]
    yield _beside_lsa(f"{labels} labels, {draws} draws", data, task, parts)


def given_folds(workspace: Workspace, name: str, text: str | None = None) -> Iterator[Score]:
    data = workspace.export(name, text)
    task = data.task("stance")
    folds = pd.read_csv(workspace.data / "stance" / name / "labels.csv", dtype=str).groupby("fold")["user_id"]
    tests = [np.flatnonzero(pd.Index(data.ids).isin(ids) & (task.y >= 0)) for _, ids in folds]
    yield _beside_lsa("the set's five folds", data, task, _folds(task, tests))


def given_split(workspace: Workspace, name: str) -> Iterator[Score]:
    data = workspace.export(name)
    task = data.task("stance")
    yield _beside_lsa("the published split", data, task, [splits.given_split(task)])


def transfer(workspace: Workspace, name: str, trained_on: str, has_posts: bool = True) -> Iterator[Score]:
    """A model of another set scores this one, through the commands that a user would run."""
    target, source = workspace.export(name), workspace.export(trained_on)
    with tempfile.TemporaryDirectory() as folder:
        model, out = Path(folder, "model"), Path(folder, "predictions.csv")
        command("analytics", "train", "--task", "bot", "--export", source.folder, "--out", model)
        command("analytics", "predict", model, "--export", target.folder, "--out", out)
        predicted = pd.read_csv(out, dtype={"id": str}).set_index("id").reindex(target.ids)
    # An account without a prediction counts as a toss of a coin.
    chance = predicted["confidence"].where(predicted["prediction"] == "bot", 1 - predicted["confidence"]).fillna(0.5)

    def bots(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
        """Which rows are labelled, and which of those are bots."""
        task = data.task("bot")
        return task.y >= 0, task.y[task.y >= 0] == task.classes.index("bot")

    (tested, is_bot), (trained, was_bot) = bots(target), bots(source)
    if has_posts:
        lsa, method = _lsa(), LSA
        baseline_model = _regression(lsa.fit_transform(_texts(source))[trained], was_bot)
        baseline_chance = baseline_model.predict_proba(lsa.transform(_texts(target))[tested])[:, 1]
    else:
        method, baseline_chance = "calling every account a bot", np.ones(len(is_bot))
    for label, metric in (("AUC", metrics.roc_auc_score), ("F1 of bots", lambda y, p: metrics.f1_score(y, p > 0.5))):
        yield Score(
            f"`default` trained on {trained_on}: {label}",
            metric(is_bot, chance.to_numpy()[tested]),
            baseline=Baseline(method, metric(is_bot, baseline_chance)),
        )


def published_tensors(
    workspace: Workspace, name: str, model: str = "default", seeds: int = 3, **baselines: Baseline
) -> Iterator[Score]:
    """TwiBot-20's protocol on the set's own split. Further keywords are as in `random_splits`."""
    (scores,) = benchmark(workspace.export(name), "bot", [model], Protocol("twibot20", seeds=seeds))
    for metric in ("accuracy", "f1"):
        yield _score(f"`{model}` on bot, the published split, {seeds} seeds", scores, metric, baselines.get(metric))


def beside_default(workspace: Workspace, name: str, model: str, seeds: int = 5) -> Iterator[Score]:
    """A network and the default model on the set's own split."""
    scores, default = benchmark(workspace.export(name), "stance", [model, "default"], Protocol(seeds=seeds))
    setting = f"`{model}` on stance, the published split, {seeds} seeds"
    yield _score(setting, scores, "macro_f1", Baseline("the default model", default.macro_f1))


def network_inputs(
    workspace: Workspace, name: str, task: str, metric: str = "accuracy", split: str = "", seeds: int = 5
) -> Iterator[Score]:
    """`botrgcn`, beside the same network without shared targets and rescaled features."""
    data, protocol = workspace.export(name), Protocol(ratio=splits.parse_ratio(split) if split else None, seeds=seeds)
    (scores,) = benchmark(data, task, ["botrgcn"], protocol)
    with patch.object(features, "fit", return_value={}):
        (plain,) = benchmark(data, task, ["botrgcn"], protocol)
    setting = f"`botrgcn` on {task}, {split or 'the published split'}, {seeds} seeds"
    yield _score(setting, scores, metric, Baseline("with the inputs as exported", getattr(plain, metric)))
