"""Ties, the map, the comparison with shuffled ties, and words, on small networks without Neo4j."""

import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.metrics import silhouette_score

from analytics.clusters import gather, layout
from analytics.clusters.leiden import leiden
from analytics.clusters.strength import shuffled, strength
from analytics.clusters.ties import ties_of
from analytics.groups import words
from analytics.snapshot import Snapshot
from cypher.results.records import Settings


def network(folder, accounts, collected, posts=(), **edges):
    """`edges` are pairs of accounts' numbers, and `posts` are (account, id, kind, target)."""
    ids = pd.DataFrame({"id": np.arange(accounts).astype(str)})
    ids.to_parquet(folder / "accounts")
    ids[:collected].to_parquet(folder / "rows")
    posts = [*posts, (0, "plain", "post", None)]
    pd.DataFrame(posts, columns=["account", "id", "kind", "target"]).astype({"target": "str"}).to_parquet(
        folder / "posts"
    )
    for name in ("REPLIED", "RETWEETED"):
        pairs = np.array(edges.get(name, []), np.int32).reshape(-1, 2)
        pd.DataFrame(pairs, columns=["account", "target"]).assign(weight=1.0).to_parquet(folder / name)
    return ties_of(Snapshot(folder, Settings()), ["reply", "retweet"]).network


def test_a_crowd_round_an_uncollected_account_costs_one_tie_each(tmp_path):
    crowd = 100_000
    found = network(tmp_path, crowd + 1, crowd, REPLIED=np.column_stack([np.arange(crowd), np.full(crowd, crowd)]))
    assert found.nnz == 2 * crowd
    assert set(leiden(found, 1, 0)) == {0}
    assert len(np.unique(layout.places(found, 0), axis=0)) > 0.999 * crowd


def test_replies_to_a_post_of_an_unknown_author_are_ties(tmp_path):
    posts = [(0, "a", "reply", "lost"), (1, "b", "reply", "lost"), (2, "c", "reply", "other")]
    assert leiden(network(tmp_path, 3, 3, posts), 1, 0)[:3].tolist() == [0, 0, -1]


def test_an_account_is_with_those_who_retweet_it_and_not_with_its_critics(tmp_path):
    critics, fans = range(1, 21), range(21, 24)
    found = network(tmp_path, 24, 24, REPLIED=[(n, 0) for n in critics], RETWEETED=[(n, 0) for n in fans])
    community = leiden(found, 1, 0)
    assert set(community[fans]) == {community[0]}
    assert len(set(community[critics])) == 1 and community[1] != community[0]


def test_a_conversation_is_a_tie_and_a_weaker_one_than_retweets(tmp_path):
    found = network(tmp_path, 5, 5, REPLIED=[(0, 1), (1, 0), (2, 1), (1, 2)], RETWEETED=[(3, 4), (4, 3)])
    assert 0 < found[0, 1] == found[2, 1] < found[3, 4]


def test_two_camps_show_in_map_and_words_and_shuffled_ties_show_none():
    random, camp = np.random.default_rng(0), np.arange(300) % 2
    ties = sparse.csr_array(np.triu(random.random((300, 300)) < np.where(camp == camp[:, None], 0.07, 0.004), 1) * 1.0)
    found = {}
    for name, each in (("camps", ties + ties.T), ("shuffled", shuffled(ties + ties.T, 300, random))):
        community = leiden(each, 1, 0)
        found[name] = strength(each, 300, community, 1, 0).words, silhouette_score(layout.places(each, 0), community)
    assert "do fall into groups" in found["camps"][0] and found["camps"][1] > 0.5
    assert "no camps" in found["shuffled"][0] and found["shuffled"][1] < 0.1


def test_a_shuffle_of_part_of_a_large_network_scores_like_one_of_all(monkeypatch):
    random = np.random.default_rng(0)
    ends = random.integers(3000, size=20_000), (4000 * random.random(20_000) ** 2).astype(int)  # with hubs and targets
    ties = sparse.csr_array((np.ones(20_000), ends), (4000, 4000))
    ties = ties + ties.T
    whole = strength(ties, 3000, np.zeros(4000, int), 1, 0).shuffled
    monkeypatch.setattr(sys.modules[shuffled.__module__], "MOST_DEALT", 5000)
    assert shuffled(ties, 3000, random).nnz == pytest.approx(10_000, rel=0.1)
    assert strength(ties, 3000, np.zeros(4000, int), 1, 0).shuffled == pytest.approx(whole, abs=0.02)


def test_past_its_bound_the_map_still_puts_accounts_with_their_ties(monkeypatch):
    monkeypatch.setattr(layout, "MOST_PLACED", 60)
    camp = np.arange(400) % 2
    ties = np.triu(np.random.default_rng(0).random((400, 400)) < np.where(camp == camp[:, None], 0.08, 0.001), 1)
    assert silhouette_score(layout.places(sparse.csr_array((ties + ties.T) * 1.0), 0), camp) > 0.4


def test_tiny_clusters_are_gathered_last():
    community, tiny = gather(np.repeat([7, -1, 3, 9, 4], [2, 1, 400, 600, 9]))
    assert tiny == 2 and community.tolist() == np.repeat([2, -1, 1, 0, 2], [2, 1, 400, 600, 9]).tolist()


@pytest.mark.parametrize(
    ("text", "terms", "phrases"),
    [
        ("Yes, the border war isn't your fault, @them", {"border", "war", "fault"}, {"border war"}),
        ("Das war nicht die Bundestagswahl, und er auch", {"bundestagswahl"}, set()),
        ("Pero los derechos humanos son para todos", {"derechos", "humanos"}, {"derechos humanos"}),
        ("यह चुनाव है और", {"चुनाव"}, set()),
        ("これは選挙です", {"選挙"}, set()),
        ("", set(), set()),
    ],
)
def test_words_and_phrases_leave_out_the_stop_words_of_their_language(text, terms, phrases):
    assert [set(each.names) for each in words.read(pa.array([text] * 2))] == [terms, phrases]
