import json
from math import log, log2

import numpy as np
import pandas as pd
import pytest
import torch

from analytics.dataset import export as exporting
from analytics.dataset import load_data, load_hetero_data, read_export
from analytics.dataset.export import ExportOptions, export
from analytics.features.profile import PROPERTIES
from analytics.scope import choose
from cypher.errors import FlocklensError
from cypher.labels import voting
from ingest import loader
from ingest.label_files import import_labels
from tests.samples import tweet, user, wipe, write_lines

FULL = user(10, "ann", followers_count=255, friends_count=15, verified=True, url="http://a.example", name="An")
FULL |= {"profile_background_color": "c0deed", "created_at": "Fri Jan 01 00:00:00 +0000 2010"}
ORIGINAL = tweet(1, FULL, "#x #y the whole text @user9 @outsider")
RECORDS = [
    tweet(2, 9, "RT @ann: #x #y the wh…", retweeted_status=ORIGINAL),
    tweet(3, 9, "#z", in_reply_to_status_id_str="1", in_reply_to_user_id_str="10"),
    tweet(4, 30, "#z #w #v", quoted_status=ORIGINAL),
]


@pytest.fixture
def files(graph, tmp_path):
    (tmp_path / "follows.csv").write_text("follower,followee\n9,40\n")
    (tmp_path / "bot.csv").write_text("user_id,label,group,split\n9,bot,g,train\n10,human,g,train\n")
    paths = [write_lines(tmp_path / "tweets", RECORDS), tmp_path / "follows.csv"]
    loader.load(graph.project, paths)
    import_labels(graph.project, tmp_path / "bot.csv", "bot")
    return paths


def test_the_folder_is_as_documented(graph, files, tmp_path):
    out = tmp_path / "out"
    voting.cast(graph, "bot", "9", "a", "bot")
    voting.cast(graph, "side", "30", "a", "left")
    manifest = export(graph, out)
    tensors = {path.stem: torch.load(path, weights_only=True) for path in out.glob("*.pt")}
    users = pd.read_parquet(out / "users.parquet")
    assert users["id"].tolist() == ["10", "30", "40", "9"]
    assert users["group_bot"].fillna("").tolist() == ["g", "", "", "g"]
    assert (users["queued_bot"].any(), users["queued_side"].tolist()) == (False, [False, True, False, False])
    assert tensors["labels_bot"].tolist() == [0, -1, -1, 1]
    assert {name: str(tensor.dtype) for name, tensor in tensors.items()} == {
        **dict.fromkeys(["features", "extra", "edge_weight"], "torch.float32"),
        **dict.fromkeys(["edge_index", "edge_type", "labels_bot", "labels_side"], "torch.int64"),
    }
    near, far = pytest.approx(log(64 / 24)), pytest.approx(log(64 / 36))
    edges = zip(
        tensors["edge_type"].tolist(), *tensors["edge_index"].tolist(), tensors["edge_weight"].tolist(), strict=True
    )
    assert sorted(edges) == [
        *[(0, 2, 3, 1), (1, 3, 2, 1), (2, 0, 3, 1), (3, 3, 0, 1), (4, 1, 0, 1)],
        *[(6, 0, 3, near), (6, 1, 3, far), (6, 3, 0, near), (6, 3, 1, far), (7, 3, 0, 1)],
    ]
    assert manifest.edges_left_out["mention"] == 1
    assert pd.read_parquet(out / "targets.parquet").query("kind == 'mention'")["target"].tolist() == ["9", "@outsider"]
    posts = pd.read_parquet(out / "posts.parquet").set_index("id")
    assert posts.loc["2", ["row", "kind", "text"]].tolist() == [3, "retweet", ORIGINAL["text"]]

    ann = dict(zip(manifest.features, tensors["features"][0].tolist(), strict=True))
    assert {name for name in PROPERTIES if ann[name]} == {
        "verified",
        "followers_count",
        "has_url",
        "default_profile_background_color",
    }
    assert manifest.scaler["followers_count"] == [1, 8]
    assert not tensors["features"][2].any()
    assert tensors["extra"][:, manifest.extra_features.index("missing_followers_count")].tolist() == [0, 0, 1, 0]

    data, hetero = load_data(out, "bot"), load_hetero_data(out)
    assert data.validate() and hetero.validate()
    assert (data.num_nodes, data.num_edges, data.y.tolist()) == (4, 10, [0, -1, -1, 1])
    assert hetero["user", "friend", "user"].edge_index.tolist() == [[3], [2]]
    assert (data.ids, data.class_names, data.relation_names[7]) == (
        ["10", "30", "40", "9"],
        ["human", "bot"],
        "retweet",
    )
    assert (data.train_mask | data.val_mask | data.test_mask).tolist() == [True, False, False, True]


def test_a_full_export_has_the_graphs_nodes_and_edges(graph, files, tmp_path):
    link = {"entities": {"urls": [{"expanded_url": "https://news.example/a"}]}}
    more = [tweet(5, 30, "see this", in_reply_to_status_id_str="77", **link)]
    more.append(tweet(6, 9, "yes", in_reply_to_status_id_str="78", in_reply_to_user_id_str="50"))
    loader.load(graph.project, [write_lines(tmp_path / "more", more)])
    export(graph, tmp_path / "plain")
    export(graph, tmp_path / "full", full=True)
    for name in ("features.pt", "edge_index.pt", "labels_bot.pt"):
        assert (tmp_path / "full" / name).read_bytes() == (tmp_path / "plain" / name).read_bytes()

    full = load_hetero_data(tmp_path / "full", "bot")
    assert full.validate() and full.node_types == ["user", "tweet", "hashtag", "url"]
    pairs = {
        name: {(full[source].ids[a], full[target].ids[b]) for a, b in index.T.tolist()}
        for (source, name, target), index in full.edge_index_dict.items()
    }
    for name in ("posted", "mentions", "replies_to", "quotes", "retweets", "tagged", "links_to"):
        stored = graph.read(f"MATCH (a)-[:{name.upper()}]->(b) RETURN a.id AS a, coalesce(b.tag, b.id) AS b")
        assert pairs[name] == {(row["a"], row["b"]) for row in stored} != set()
    assert (pairs["mention"], pairs["reply"]) == ({("10", "9"), ("10", "@outsider")}, {("9", "10"), ("9", "50")})

    users, tweets = full["user"], full["tweet"]
    assert (users.ids, users.y.tolist()) == (["10", "30", "40", "9", "50", "@outsider"], [0, -1, -1, 1, -1, -1])
    assert users.collected.tolist() == [True] * 4 + [False] * 2 and not users.x[4:].any()
    x = pd.DataFrame(tweets.x.numpy(), tweets.ids, tweets.feature_names)
    assert x.loc["1", ["is_post", "hashtags", "retweets"]].tolist() == pytest.approx([1, log2(3), 1])
    assert x.loc["77"][lambda row: row != 0].to_dict() == {"replies": 1}
    with_z = full["hashtag"].x[full["hashtag"].ids.index("z")].tolist()
    assert with_z == pytest.approx([log2(3), log2(3), *x.loc[["3", "4"], "text_0":].mean()], abs=1e-6)
    assert any(with_z[2:]) and full["url"].urls == ["https://news.example/a"]

    (tmp_path / "list.csv").write_text("40\n30\n")
    export(graph, tmp_path / "full", ExportOptions(scope=choose(graph, tmp_path / "list.csv")), full=True)
    assert set(load_hetero_data(tmp_path / "full")["tweet"].ids) == {"4", "5", "1", "77"}


def test_the_preset_has_mgtabs_relations_and_limits(graph, files, tmp_path):
    manifest = export(graph, tmp_path / "out", ExportOptions.of("none", "mgtab"))
    data = read_export(tmp_path / "out")
    assert (len(manifest.relations), data.edge_type.max(), data.x.shape) == (7, 6, (4, 20))
    assert data.x[0, [3, 10, 14]] == pytest.approx(
        [8 / 25.572674, (40 - 36.553529) / 15.157579, log2(18) / 11.169299], abs=1e-4
    )
    assert ExportOptions.of(None, "mgtab").text == "labse"


def test_the_same_graph_gives_the_same_bytes(graph, files, tmp_path):
    export(graph, tmp_path / "first")
    wipe(graph)
    loader.load(graph.project, files[::-1])
    export(graph, tmp_path / "second")
    for path in (tmp_path / "first").iterdir():
        assert path.read_bytes() == (tmp_path / "second" / path.name).read_bytes(), path.name


def test_new_labels_neither_project_nor_encode_again(graph, files, tmp_path, monkeypatch):
    export(graph, tmp_path / "out")
    features = read_export(tmp_path / "out").x
    (tmp_path / "party.csv").write_text("user_id,label\n9,b\n30,a\n")
    import_labels(graph.project, tmp_path / "party.csv", "party")
    monkeypatch.setattr(exporting, "make_encoder", None)
    monkeypatch.setattr("cypher.projection._project", None)
    export(graph, tmp_path / "out")
    data = read_export(tmp_path / "out")
    assert (data.task("party").classes, data.task("party").y.tolist()) == (["a", "b"], [-1, 0, -1, 1])
    assert np.array_equal(data.x, features)


def test_follows_alone_can_be_exported(graph, tmp_path):
    with pytest.raises(FlocklensError, match="no accounts"):
        export(graph, tmp_path / "out")
    (tmp_path / "follows.csv").write_text("follower,followee\n1,2\n")
    loader.load(graph.project, [tmp_path / "follows.csv"])
    assert export(graph, tmp_path / "out").counts.posts == 0
    assert not read_export(tmp_path / "out").x.any()
    export(graph, tmp_path / "out", full=True)
    assert list(load_hetero_data(tmp_path / "out").num_nodes_dict.values()) == [2, 0, 0, 0]


def test_other_peoples_files_are_never_replaced(graph, files, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "manifest.json").write_text(json.dumps({"files": ["manifest.json"]}))
    with pytest.raises(FlocklensError, match="not a Flocklens export"):
        export(graph, tmp_path / "out")
