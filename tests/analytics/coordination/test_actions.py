"""From a snapshot's tables to the things that accounts shared."""

import pandas as pd

from analytics.coordination import actions
from analytics.snapshot import Snapshot, dated
from cypher.output.progress import no_progress
from cypher.results.records import Settings


def test_texts_that_are_read_by_account_come_in_the_order_of_time(tmp_path, monkeypatch):
    monkeypatch.setattr(dated, "POSTS_PER_BATCH", 3)
    monkeypatch.setattr(dated.runs_of_accounts, "__defaults__", (2,))
    posts = {"account": [0, 0, 1, 3, 3, 3, 4], "id": list("gbfcaed"), "time": [7000, 2000, 6000, 3000, 0, 5000, 4000]}
    table = pd.DataFrame(posts).assign(kind=["post"] * 6 + ["retweet"], target="", collected=True, promoted=False)
    table.assign(text=table["id"].str.upper()).to_parquet(tmp_path / "posts")
    snapshot = Snapshot(tmp_path, Settings())
    batches = dated.texts_of(snapshot, dated.dated_posts(snapshot), no_progress)
    assert [batch.to_pylist() for batch in batches] == [["A", "B", "C"], [None, "E", "F"], ["G"]]


def test_runs_of_hashtags_and_each_kind_of_item_are_things_but_not_in_retweets(tmp_path):
    pd.DataFrame({"id": list("abcd")}).to_parquet(tmp_path / "accounts")
    posts = {"account": range(4), "id": list("1234"), "time": [1000, 2000, 3000, 4000], "text": ""}
    posts |= {"kind": ["post"] * 3 + ["retweet"], "target": ["", "", "", "1"], "collected": True, "promoted": False}
    pd.DataFrame(posts).to_parquet(tmp_path / "posts")
    tags = {"1": "xyz", "2": "zyx", "3": "xy", "4": "xyz"}
    uses = [(id, "hashtag", tag) for id, some in tags.items() for tag in some]
    uses += [
        ("1", "item", "phash:f:0"),
        ("3", "item", "phash:f:0"),
        ("4", "item", "phash:f:0"),
        ("2", "item", "link:7"),
    ]
    table = pd.DataFrame(uses, columns=["id", "kind", "item"])
    table.assign(account=table["id"].astype(int) - 1, domain="").to_parquet(tmp_path / "uses")
    snapshot = Snapshot(tmp_path, Settings())
    found = actions.actions_of(snapshot, dated.dated_posts(snapshot))
    assert {
        kind: list(zip(acts["account"], acts["name"], strict=True)) for kind, acts in found.items() if len(acts)
    } == {
        "retweet": [(3, "1")],
        "hashtags": [(0, "#x #y #z"), (1, "#x #y #z")],
        "phash": [(0, "f:0"), (2, "f:0")],
        "item:link": [(1, "7")],
    }
