"""More like these, on made-up accounts."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from analytics.similar.method import Searcher
from analytics.similar.ranking import Ranker
from analytics.snapshot.traits import Traits
from cypher.errors import TooLittleData
from ingest import loader
from tests.samples import command, tweet, write_lines

EVERYONE, NOBODY = np.arange(300), np.zeros(0, np.int64)


@pytest.fixture(scope="module")
def ranker():
    """All accounts use common words. Accounts 0 to 19 share some more, and 10 to 39 share others."""
    rates = np.full((300, 400), 0.05)
    rates[:20, :30] = rates[10:40, 30:60] = 0.7
    counts = sparse.csr_array(np.random.default_rng(0).poisson(rates).astype(np.float32))
    names = pd.DataFrame({"kind": "words", "name": np.arange(400).astype(str)})
    return Ranker(Traits(counts, names), EVERYONE, np.ones(300, np.int64))


def test_a_team_comes_first_with_what_it_shares_and_the_list_ends_near_it(ranker):
    found = ranker.rank(np.arange(5), NOBODY, EVERYONE)
    assert (found.accounts[:15] < 20).sum() >= 12 and len(found.accounts) == 295
    assert 3 <= found.above_chance <= 20
    assert ranker.shared(np.arange(5), np.arange(5, 10))["name"].astype(int).max() < 30


def test_a_whole_team_leaves_nobody_above_chance(ranker):
    found = ranker.rank(np.arange(10), NOBODY, EVERYONE[40:])
    assert found.above_chance == 0 and found.held_out.count(1) > 5


@pytest.mark.parametrize("size", [1, 5])
def test_unrelated_examples_seldom_beat_chance(ranker, size):
    draws = (np.random.default_rng(seed).choice(EVERYONE[40:], size, replace=False) for seed in range(20))
    assert sum(ranker.rank(each, NOBODY, EVERYONE).above_chance > 0 for each in draws) <= 2


def test_rejecting_accounts_lowers_those_like_them(ranker):
    def others_on_top(rejected):
        return np.isin(ranker.rank(np.arange(10, 14), rejected, EVERYONE).accounts[:16], range(20, 40)).sum()

    assert others_on_top(np.arange(20, 25)) <= 1 < others_on_top(NOBODY)


def test_the_command_ranks_the_others_and_names_only_what_they_share(graph, tmp_path):
    texts = ["stop the flood #dam"] * 3 + ["lovely weather #sun"] * 9
    posts = [tweet(n, 9100 + n, text) for n, text in enumerate(texts)]
    loader.load(graph.project, [write_lines(tmp_path / "posts", posts)])
    found = json.loads(command("analytics", "similar", "@user9100", "@nobody", "--reject", "9111", "--json").stdout)
    ranked = found["accounts"]
    assert [each["id"] for each in ranked[:2]] == ["9101", "9102"] and len(ranked) == 10
    assert ranked[0]["shared"]["hashtags"] == ["#dam"] and ranked[0]["reasons"] and not ranked[-1]["reasons"]
    assert found["left_out"] == ["@nobody"]
    with pytest.raises(TooLittleData, match="@nobody"):
        Searcher(graph).find(graph, ["@nobody"])
