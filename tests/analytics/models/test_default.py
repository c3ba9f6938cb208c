from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import rbf_kernel

from analytics.dataset import read_export
from analytics.features.names import feature_name
from analytics.models import Setup, default
from analytics.models.crossfit import CrossFitted
from analytics.models.default import grams, signals, votes
from analytics.models.default.members import Boosted, Forest, Kernel, dense
from analytics.models.default.trees import total
from analytics.text.terms import terms_of

NONE = np.zeros(0, int)


@pytest.fixture(scope="module")
def data(exports):
    return read_export(exports / "full")


@pytest.fixture(scope="module")
def inputs(data):
    return signals.Inputs.of(signals.fit_features(data), data)


@pytest.mark.slow
def test_shuffled_labels_give_chance(data):
    task = data.task("stance")
    task = replace(task, y=np.random.default_rng(0).permutation(task.y))
    model = CrossFitted("default", Setup())
    model.fit(data, task, np.arange(len(data)), NONE)
    probabilities = model.predict(data)
    assert (probabilities.argmax(axis=1) == task.y).mean() < np.bincount(task.y).max() / len(data) + 0.05
    assert probabilities.max(axis=1).mean() < 0.45


def test_an_account_is_scored_by_a_model_that_saw_none_of_its_group(data):
    task = replace(data.task("bot"), groups=np.arange(len(data)) // 3)
    train = np.flatnonzero(np.arange(len(data)) % 3)  # each group has one unlabelled member
    model = CrossFitted("default", Setup())
    model.fit(data, task, train, NONE)
    inputs, folds = model.inputs(data), model.folds(data)
    assert set(folds) == set(range(5))
    for fold in range(5):
        (state,) = model.models_for(fold)
        seen = model.learner.labels(state, inputs) >= 0
        assert set(task.groups[seen]).isdisjoint(task.groups[folds == fold])


def test_neighbours_labels_come_from_other_groups_in_the_training_set_only(data, inputs, monkeypatch):
    task, train, shown = replace(data.task("stance"), groups=np.arange(len(data)) // 4), np.arange(200)[::-1], []

    def spy(adjacencies, labels, prior, rows, by_kind):
        shown.append(labels >= 0)
        return np.column_stack([rows, np.full(len(rows), len(shown) - 1)])

    monkeypatch.setattr(votes, "tally", spy)
    found = votes.out_of_fold(inputs.adjacencies, task, train, 0)
    assert found[:, 0].tolist() == train.tolist()
    for row, call in found:
        assert shown[call].sum() > 150
        assert not shown[call][200:].any()
        assert not shown[call][task.groups == task.groups[row]].any()


@pytest.mark.parametrize("name", ["bot", "stance"])
def test_copied_trees_score_as_scikit_learns_do(data, inputs, name):
    y, rows, boosted, forest = data.task(name).y, inputs.rows(np.arange(len(data))), Boosted(), Forest()
    ours = boosted.score(boosted.fit(rows, y, y.max() + 1, 0), rows)
    theirs = boosted.estimator(len(y), 0).fit(dense(rows), y).decision_function(dense(rows)).reshape(len(y), -1)
    assert np.ptp(ours[:, -theirs.shape[1] :] - theirs, axis=0).max() < 1e-4  # the pool supplies the constant
    ours = total(forest.fit(rows, y, y.max() + 1, 0), rows.table)
    assert np.allclose(ours, forest.estimator(len(y), 0).fit(rows.table, y).predict_proba(rows.table), atol=1e-5)


def test_smooth_vectors_are_the_sum_over_two_hops(data, inputs):
    rows, step = inputs.rows(np.arange(len(data))), inputs.adjacencies.everyone.toarray()
    assert np.allclose(rows.smooth, signals.unit_rows(rows.own + step @ rows.own + step @ step @ rows.own), atol=1e-5)


def test_the_kernel_scores_as_scikit_learns_would(data, inputs):
    rows, kernel = inputs.rows(np.arange(len(data))), Kernel()
    state = kernel.fit(rows, data.task("stance").y, 3, 0)
    near = rbf_kernel(kernel._points(state, rows), state["landmarks"], kernel.GAMMA)
    assert np.allclose(kernel.score(state, rows), near @ state["weights"], atol=1e-4)


def test_scores_are_the_same_in_parts_of_any_size(data, monkeypatch):
    model = CrossFitted("default", Setup())
    model.fit(data, data.task("stance"), np.arange(0, len(data), 5), NONE)
    whole, done = model.predict(data), []
    for module in (default, signals):
        monkeypatch.setattr(module, "ROWS_AT_ONCE", 70)
    assert np.allclose(model.predict(data, done.append), whole, atol=1e-4)
    assert done == [70, 70, 70, 70, 20]


def test_inputs_for_a_few_rows_are_those_of_all(data, inputs):
    few, labels, prior = np.array([200, 3, 77]), data.task("stance").y, np.full(3, 1 / 3)
    ours, theirs = signals.Inputs.of(signals.fit_features(data), data, few).rows(few), inputs.rows(few)
    assert np.array_equal(dense(ours), dense(theirs))
    tally = partial(votes.tally, inputs.adjacencies, labels, prior)
    assert np.array_equal(tally(few), tally(np.arange(len(data)))[few])


def test_many_classes_are_learnt_by_a_model_that_is_no_larger(data):
    stance, sizes = data.task("stance"), []
    for parts in (4, 16):  # of each stance, at random
        y = stance.y * parts + np.arange(len(data)) % parts
        y = np.where(np.bincount(y)[y] >= 3, y, -1)
        task, model = replace(stance, classes=list(map(str, range(3 * parts))), y=y), CrossFitted("default", Setup())
        model.fit(data, task, np.flatnonzero(y >= 0), NONE)
        assert (model.predict(data).argmax(axis=1) // parts == stance.y).mean() > 0.6
        sizes.append(sum(array.nbytes for array in model.state.values()))
    assert sizes[1] < 1.5 * sizes[0]


@pytest.mark.parametrize("name", ["stance", "bot"])
def test_a_small_class_is_favoured_unless_it_is_bots(data, name):
    task, model = data.task(name), CrossFitted("default", Setup())
    train = np.concatenate([np.flatnonzero(task.y == number)[:count] for number, count in enumerate([24, 6])])
    model.fit(data, task.only(train), train, NONE)
    probabilities = np.array([[0.7, 0.3, 0], [0.6, 0.4, 0]])[:, : len(task.classes)]
    assert model.choose(probabilities).tolist() == [0, int(name != "bot")]
    assert set(model.choose(model.predict(data))) == {0, 1}


def test_ngrams_include_those_of_each_post_and_skip_large_collections(data, inputs, monkeypatch):
    posts, state = pd.read_parquet(data.folder / "posts.parquet").query("row < 20"), grams.fit_grams(data)
    texts = [" ".join(term for chunk in text.split() for term in terms_of(chunk)) for text in posts["text"]]
    plain = CountVectorizer(analyzer="char_wb", ngram_range=(3, 5), vocabulary=state["keys"]).transform(texts)
    ours = inputs.grams.rows(posts["row"].to_numpy())
    assert (plain > 0).multiply(ours > 0).nnz == plain.nnz > 0
    monkeypatch.setattr(grams, "MAX_POSTS", 10)
    assert not grams.fit_grams(data)


def test_a_class_without_labels_is_never_predicted(data):
    task = data.task("stance")
    model = CrossFitted("default", Setup())
    model.fit(data, task, np.flatnonzero(task.y > 0)[:20], NONE)
    probabilities = model.predict(data)
    assert not probabilities[:, 0].any()
    assert np.allclose(probabilities.sum(axis=1), 1)


def test_every_feature_has_a_name_in_words(data):
    assert not any("_" in feature_name(name) for name in [*data.degrees, *data.named_features()])
