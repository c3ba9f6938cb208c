"""Ties, the map, the test of the groups, and words, on small networks without Neo4j."""

import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import normalize

from analytics.clusters import families, layout
from analytics.clusters.acts import Acts, acts_of
from analytics.clusters.by_words import Membership, by_likeness
from analytics.clusters.leiden import leiden
from analytics.clusters.method import gather
from analytics.clusters.record import Strength, Verdict
from analytics.clusters.strength import strength
from analytics.clusters.ties import ties_of
from analytics.snapshot import Snapshot
from analytics.text.usage import words_and_phrases
from cypher.results.records import Settings
from cypher.serialise import from_json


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


def verdict(source, target, seed=0):
    acts = Acts(source, target, np.zeros(len(source), int), int(max(source.max(), target.max())) + 1)
    return strength(acts, 0, seed).verdict


def audiences(random, accounts=1200, each=3, stars=30, groups=2, crossing=0.0):
    """Each account retweets stars of its own group, or with the chance `crossing` any star."""
    source = np.repeat(np.arange(accounts), each)
    group = np.where(random.random(len(source)) < crossing, random.integers(groups, size=len(source)), source % groups)
    return source, accounts + group * stars + random.integers(stars, size=len(source))


@pytest.mark.parametrize("shape", [{}, {"crossing": 0.1}, {"groups": 3, "each": 10, "crossing": 0.4}, {"groups": 40}])
def test_planted_groups_are_real_and_their_shuffled_ties_are_not(shape):
    random = np.random.default_rng(0)
    source, target = audiences(random, **shape)
    assert verdict(source, target) == Verdict.CLEAR
    assert verdict(source, random.permutation(target)) == Verdict.NONE


@pytest.mark.parametrize("skew", [1, 3], ids=["even", "heavy-tailed"])
@pytest.mark.parametrize(("accounts", "ties"), [(30, 60), (3000, 3000), (1000, 3000), (200, 8000)])
def test_random_ties_are_no_groups_even_if_repeated_and_returned(accounts, ties, skew):
    source, target = (accounts * np.random.default_rng(0).random((2, ties)) ** skew).astype(int)
    assert verdict(np.r_[source, source, target], np.r_[target, target, source]) in (Verdict.NONE, Verdict.UNKNOWN)


@pytest.mark.parametrize("shape", [{"each": 1}, {"accounts": 12, "stars": 3}, {"accounts": 1, "each": 1}])
def test_too_few_ties_leave_it_unknown(shape):
    assert verdict(*audiences(np.random.default_rng(0), **shape)) == Verdict.UNKNOWN


def test_a_large_network_is_tested_on_its_most_tied_part(monkeypatch):
    monkeypatch.setattr(sys.modules[strength.__module__], "MAX_TIES", 3000)
    source, target = audiences(random := np.random.default_rng(0), accounts=20_000, each=4)
    assert [verdict(source, each) for each in (target, random.permutation(target))] == [Verdict.CLEAR, Verdict.NONE]


@pytest.mark.parametrize(("groups", "expected"), [(1, Verdict.NONE), (2, Verdict.CLEAR)])
def test_what_one_post_names_together_is_no_group(tmp_path, groups, expected):
    """Each account copies four of 60 texts, and each text has three hashtags and two mentions of its own."""
    source, text = audiences(np.random.default_rng(0), 600, 4, 60 // groups, groups)
    ids = pd.DataFrame({"id": np.arange(800).astype(str), "posts": 4})
    ids.assign(screen_name="User" + ids["id"]).to_parquet(tmp_path / "accounts")
    ids[:600].to_parquet(tmp_path / "rows")
    posts = pd.DataFrame({"account": source, "id": np.arange(len(source)).astype(str), "kind": "post"})
    posts.assign(text=[f"@user{n} @user{n + 60}" for n in text]).to_parquet(tmp_path / "posts")
    uses = (posts.assign(kind="hashtag", item=[f"{tag}{n}" for n in text]) for tag in "abc")
    pd.concat(uses, ignore_index=True).to_parquet(tmp_path / "uses")
    for relations in (["hashtag", "mention", "url"], ["mention"]):
        assert strength(acts_of(Snapshot(tmp_path, Settings()), relations, []), 0, 0).verdict == expected


def test_a_verdict_that_was_stored_without_the_test_is_unknown():
    stored = {"modularity": 0.6, "shuffled": 0.55, "shuffles": 5, "verdict": "weak"}
    assert from_json(Strength, stored) == Strength(0.6, Verdict.UNKNOWN)


def test_two_groups_lie_apart_on_the_map_and_the_clusters_of_random_ties_mingle():
    random, group, scores = np.random.default_rng(0), np.arange(300) % 2, []
    for chance in (np.where(group == group[:, None], 0.07, 0.004), 0.037):
        ties = sparse.csr_array(np.triu(random.random((300, 300)) < chance, 1) * 1.0)
        scores.append(silhouette_score(layout.places(ties + ties.T, 0), leiden(ties + ties.T, 1, 0)))
    assert scores[0] > 0.5 and scores[1] < 0.1


def test_past_its_bound_the_map_still_puts_accounts_with_their_ties(monkeypatch):
    monkeypatch.setattr(layout, "MAX_PLACED", 60)
    group = np.arange(400) % 2
    ties = np.triu(np.random.default_rng(0).random((400, 400)) < np.where(group == group[:, None], 0.08, 0.001), 1)
    assert silhouette_score(layout.places(sparse.csr_array((ties + ties.T) * 1.0), 0), group) > 0.4


def placed_by_words(subjects, community, loose=()):
    """Each account uses 30 of 2,000 common words, and 20 of its subject's 40 if it has a subject."""
    random, vectors = np.random.default_rng(0), np.zeros((len(subjects), 2200))
    for row, subject in enumerate(subjects):
        vectors[row, random.choice(2000, 30)] = 1
        vectors[row, 2000 + 40 * subject + random.choice(40, 20)] = subject >= 0
    known = Membership(community, (community < 0) | np.isin(np.arange(len(community)), loose), real=2, unused=2)
    return by_likeness(sparse.csr_array(normalize(vectors)), known, 5, 0)


def test_accounts_without_ties_join_those_who_post_alike_or_form_a_cluster_and_noise_is_not_placed():
    """Of the four feeds in cluster 1, two are there only because of a hashtag."""
    sizes = [20, 20, 2, 4, 8]
    found = placed_by_words(np.repeat([0, 1, 0, 2, 2], sizes), np.repeat([0, 1, -1, 1, -1], sizes), loose=[44, 45])
    assert found.tolist() == [-1] * 40 + [0] * 2 + [-1] * 2 + [2] * 10
    assert {*placed_by_words([-1] * 100, np.repeat([0, 1, -1], [20, 20, 60]))} == {-1}


def test_clusters_that_share_retweets_are_a_family_and_so_is_an_audience_but_not_their_only_opponent():
    ties = np.diag([1000.0, 800, 600, 1500, 500, 40])
    for a, b, count in [(0, 1, 200), (0, 2, 150), (1, 2, 90), (0, 3, 40), (1, 3, 30), (0, 4, 50), (3, 4, 2), (0, 5, 4)]:
        ties[a, b] = ties[b, a] = count
    assert families.families_of(ties, [False] * 4 + [True] * 2, 0) == [[0, 1, 2, 4]]
    assert families.families_of(ties, [False] * 6, 0) == [[0, 1, 2]]
    assert families.families_of(ties[:2, :2], [False] * 2, 0) == []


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
    assert [set(each.names) for each in words_and_phrases(pa.array([text] * 2))] == [terms, phrases]
