"""Data sets of tensors and own features, from their files through the graph to an export and the models."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from analytics.dataset import read_export
from analytics.dataset.export import ExportOptions, export
from analytics.evaluation.benchmark import Protocol, benchmark
from analytics.training import fitting, saved, scoring
from cypher.errors import FlocklensError
from ingest import loader, tensors
from ingest.frames import as_files
from ingest.options import Options
from ingest.undo import history
from tests.samples import SHARED, edges, needs_real_data, tweet, write_lines

ROWS = 60


def save(folder, **arrays):
    folder.mkdir(exist_ok=True)
    for name, array in arrays.items():
        torch.save(torch.as_tensor(array), folder / f"{name}.pt")
    return folder


def mgtab(folder):
    """Its edges have self-loops, repeats and weights below zero, and its followers do not mirror its friends."""
    random = np.random.default_rng(0)
    return save(
        folder,
        features=random.random((ROWS, 30), np.float32),
        edge_index=random.integers(0, 14, (2, 210)),
        edge_type=np.repeat(np.arange(7), 30),
        edge_weight=random.normal(1, 1, 210).astype(np.float32),
        labels_bot=np.arange(ROWS) % 2,
        labels_stance=np.arange(ROWS) % 3,
    )


def botrgcn(folder, **changes):
    """Only the embedding of the tweets tells the bots."""
    random, y = np.random.default_rng(0), np.arange(ROWS) % 2
    arrays = {
        "num_properties_tensor": random.normal(size=(ROWS, 2)),
        "tweets_tensor": random.normal(size=(ROWS, 130)) + np.outer(2 * y - 1, random.normal(size=130)),
        "edge_index": [[0, 2], [1, 3]],
        "edge_type": [0, 1],
        "label": y[:50],
        "train_idx": np.arange(30),
        "val_idx": np.arange(30, 36),
        "test_idx": np.arange(ROWS) >= 36,
    }
    return save(folder, **arrays | changes)


def assert_same(exported, published):
    np.testing.assert_array_equal(exported.x, published.x)
    assert (exported.manifest.features, exported.ids.tolist()) == (published.manifest.features, published.ids.tolist())
    for name in published.relations:
        for part in ("edge_index", "edge_weight"):
            np.testing.assert_array_equal(
                *(getattr(each.with_relations([name]), part) for each in (exported, published))
            )
    for name in published.manifest.tasks:
        ours, theirs = exported.task(name), published.task(name)
        np.testing.assert_array_equal(ours.y, theirs.y)
        np.testing.assert_array_equal(ours.given_split[ours.labelled], theirs.given_split[ours.labelled])


def test_both_layouts_load_and_an_export_gives_them_back(graph, tmp_path):
    project, first, second = graph.project, mgtab(tmp_path / "mgtab"), botrgcn(tmp_path / "botrgcn")
    loader.load(project, [shutil.make_archive(tmp_path / "download", "zip", tmp_path, "mgtab")])
    export(graph, tmp_path / "out", ExportOptions.of(preset="mgtab"))
    for path in first.iterdir():
        assert torch.equal(torch.load(path), torch.load(tmp_path / "out" / path.name)), path.name
    assert_same(read_export(tmp_path / "out"), read_export(first))
    with pytest.raises(FlocklensError):  # its row 0 is another account
        loader.load(project, [second])

    history.unload(project, history.entries(project))
    assert graph.read("MATCH (n) RETURN n") == []
    loader.load(project, [second])
    assert edges(graph, "FOLLOWS") == [("0", "1"), ("3", "2")]
    export(graph, tmp_path / "out")
    assert_same(data := read_export(tmp_path / "out"), read_export(second))
    assert data.x.shape == (ROWS, 20 + 132) and data.embedding.shape == (ROWS, 130)
    (result,) = benchmark(read_export(second), "bot", ["default"], Protocol(seeds=1))
    assert (result.tested, result.accuracy) == (14, 1)


def test_models_see_a_list_of_edges_as_the_same_posts_and_learn_from_own_features(graph, tmp_path):
    project, pairs = graph.project, [(id, 100 + id % 7, 1 + id % 2) for id in range(1, 31)] + [(1, 2, 3)]
    authors = write_lines(tmp_path / "authors", [tweet(1000 + id, id) for id in range(1, 31)])
    sources = [(a, b) for a, b, weight in pairs for _ in range(weight)]
    posts = pd.DataFrame(sources, columns=["user_id", "retweet_user_id"]).assign(text="").rename_axis("tweet_id")
    with as_files(project, [posts, pd.DataFrame(pairs, columns=["source", "target", "weight"])]) as (of_posts, listed):
        loader.load(project, [authors, of_posts])
        export(graph, tmp_path / "posts")
        history.unload(project, history.entries(project)[1:])
        loader.load(project, [listed], Options(relation="retweet"))
    y = np.arange(1, 31) % 2
    features = pd.DataFrame({"user_id": range(1, 31), "followers_count": 10**6 * (1 + y), "gap": [None] + [1] * 29})
    with as_files(project, [features]) as paths:
        loader.load(project, paths, Options(features=True))
    (tmp_path / "set.tsv").write_text("".join(f"{id}\t{['human', 'bot'][id % 2]}\n" for id in range(1, 31)))
    loader.load(project, [tmp_path / "set.tsv"])
    export(graph, tmp_path / "listed")
    data, expected = read_export(tmp_path / "listed"), read_export(tmp_path / "posts")
    pd.testing.assert_frame_equal(
        data.targets.drop(columns="screen_name"), expected.targets.drop(columns="screen_name")
    )
    assert data.edge_index.tolist() == expected.edge_index.tolist() and data.edge_weight.tolist() == [3]
    assert data.manifest.features[-2:] == data.manifest.own_features == ["followers_count_own", "gap"]
    assert data.own[0].tolist() == [2 * 10**6, 0] and data.named_features()["missing_own gap"].sum() == 1

    assert fitting.train(data, "bot", tmp_path / "model").accuracy == 1
    model = saved.load(tmp_path / "model")
    assert (scoring.score(model, data)[0]["prediction"] == "bot").tolist() == (data.task("bot").y == 1).tolist()
    wider = replace(data.manifest, own_features=[*data.manifest.own_features, "later"]).with_text()
    wider = replace(data, x=np.column_stack([data.x, y]), manifest=wider)
    np.testing.assert_array_equal(scoring.as_trained(model, wider).x, data.x)
    with pytest.raises(FlocklensError):  # it relies on features that this export lacks
        scoring.score(model, expected)


class Marks:
    """Unpickling it would create a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize(
    "changes",
    [
        {"edge_index": [[0, 2], [1, ROWS]]},
        {"edge_type": [0]},
        {"label": [0, 2]},
        {"val_idx": [29]},
        {"num_properties_tensor": np.ones((3, 2))},
        {},
    ],
)
def test_broken_tensors_are_refused_and_no_pickle_is_loaded(tmp_path, changes):
    folder = botrgcn(tmp_path / "set", **changes)
    if not changes:
        torch.save(Marks(tmp_path / "mark"), folder / "label.pt")
    for read in (read_export, lambda path: loader.dry_run(None, [path])):
        with pytest.raises(FlocklensError):
            read(folder)
    assert not (tmp_path / "mark").exists()


@needs_real_data
def test_cresci_15_is_read_with_its_published_split():
    found = tensors.read({path.name: path for path in (SHARED / "data/cresci-15").iterdir()})
    assert (len(found), len(found.feature_names), np.bincount(found.edge_type).tolist()) == (5301, 6, [7110, 7110])
    assert pd.Series(found.splits).value_counts().to_dict() == {"train": 3708, "val": 1058, "test": 535}
