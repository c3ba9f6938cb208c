"""The test against chance, on made-up actions. No graph is needed."""

import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.coordination import chance
from analytics.coordination.texts import same_texts

DAY, HOUR = 86_400, 3600


def significant(rows, kind="retweet"):
    """`rows` are (account, item, time, the original's author, its time). Each of 500 accounts also posts alone."""
    random = np.random.default_rng(0)
    acts = pd.DataFrame(rows, columns=["account", "item", "time", "author", "origin"]).astype(np.int64)
    acts = acts.drop_duplicates(["account", "item"], ignore_index=True).assign(
        post=lambda t: t.index, name=lambda t: t["item"]
    )
    alone = pd.DataFrame({"account": np.arange(5000) % 500, "time": random.integers(0, 30 * DAY, 5000)})
    posts = pd.concat([acts[["account", "time"]], alone], ignore_index=True)
    acts = acts[acts["item"].duplicated(keep=False)]
    return chance.significant_pairs(
        {kind: acts if kind == "retweet" else acts.drop(columns=["author", "origin"])}, posts, 60, 0.01
    )


def ring(members, items, random):
    starts = {item: random.integers(0, 29 * DAY) for item in items}
    delays = {item: random.integers(600, DAY) for item in items}
    return [
        (m, item, starts[item] + delays[item] + random.integers(30), item % 3, starts[item])
        for item in items
        for m in members
    ]


def pairs_of(outcome):
    return set(zip(outcome.pairs["a"], outcome.pairs["b"], strict=True))


def fans(random):
    pace = np.exp(random.uniform(np.log(10), np.log(1000), 60))
    return [
        (f, post, post * 9001 + 2 + random.exponential(pace[f]), 7, post * 9001)
        for post in range(200)
        for f in range(60)
    ]


def rushes(random):
    """The same 400 accounts, of which half retweet each viral post in its first minutes."""
    return [
        (a, post, post * DAY + 700 + random.exponential(60), post, post * DAY + 700)
        for post in range(12)
        for a in random.permutation(400)[:200]
    ]


def schedulers(random):
    news = [
        (a, item, (item * 5 + random.geometric(0.7)) * HOUR + random.integers(5), -1, -1)
        for item in range(80)
        for a in range(600, 630)
    ]
    return news + [
        (a, 1000 + a * 10 + n, random.integers(700) * HOUR, -1, -1) for a in range(600, 630) for n in range(5)
    ]


def heavy_posters(random):
    return [(a, item, item * 777 + random.exponential(900), item, -1) for item in range(3000) for a in range(6)]


@pytest.mark.parametrize("innocents", [fans, rushes, schedulers, heavy_posters])
@pytest.mark.parametrize("seed", range(3))
def test_innocents_are_not_flagged_and_do_not_hide_a_ring(innocents, seed):
    random = np.random.default_rng(seed)
    kind = "link" if innocents is schedulers else "retweet"
    rows = innocents(random)
    assert pairs_of(significant(rows, kind)) == set()
    members = range(450, 456)
    assert pairs_of(significant(rows + ring(members, range(50_000, 50_012), random), kind)) == set(
        combinations(members, 2)
    )


def test_counts_and_evidence():
    rows = [*ring([1, 2], range(8), np.random.default_rng(0)), (1, 9, 0, -1, -1), (2, 9, 61, -1, -1)]
    outcome = significant(rows)
    ((observed, expected, shared),) = outcome.pairs[["observed", "expected", "shared"]].to_numpy()
    assert (observed, shared, sorted(outcome.together["name"])) == (8, 9, list(range(8)))
    assert 0 < expected < 1


def test_one_thread_retweeted_at_one_time_is_one_coincidence():
    outcome = significant([(account, item, 5000 + item, -1, -1) for item in range(20) for account in (1, 2)])
    assert (outcome.tested_kinds, pairs_of(outcome)) == (["retweet"], set())


def test_too_little_in_common_cannot_be_tested():
    assert significant(ring(range(10), range(2), np.random.default_rng(0))).tested_kinds == []


def test_a_ring_larger_than_the_search_reaches_is_still_whole():
    outcome = significant(ring(range(1000, 1150), range(12), np.random.default_rng(0)))
    assert {*outcome.pairs["a"], *outcome.pairs["b"]} == set(range(1000, 1150))


def test_posts_retweeted_100000_times_in_an_hour_need_little_memory():
    random = np.random.default_rng(0)
    account, item = np.divmod(np.arange(300_000), 3)
    rows = np.column_stack([account, item, item * DAY + random.integers(0, HOUR, len(item)), item, item * DAY])
    tracemalloc.start()
    outcome = significant(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert outcome.pairs.empty
    assert peak < 600e6  # the pairs within a window alone would take 4 GB


@settings(max_examples=30)
@given(st.sets(st.tuples(st.integers(0, 4), st.integers(0, 6)), min_size=1))
def test_common_items_are_those_of_a_plain_intersection(used):
    acts = pd.DataFrame(sorted(used), columns=["account", "item"])
    a, b = np.array(list(combinations(sorted(set(acts["account"])), 2)), np.int64).reshape(-1, 2).T
    pair, of_a, of_b = chance._common_items(acts, a, b)
    found = zip(acts["account"][of_a], acts["account"][of_b], acts["item"][of_a], acts["item"][of_b], strict=True)
    assert sorted(found) == sorted((x, y, k, k) for x, k in used for y, j in used if x < y and j == k)
    assert np.array_equal(a[pair], acts["account"][of_a])


def test_nearly_the_same_text_is_one_item_in_any_script():
    texts = [
        "The council must stop the dam before it floods our valley https://a.example/1",
        "good morning",
        "@ann THE council must stop the dam, before it floods our valley today!",
        "The council must build the bridge before the winter comes",
        "ダムの建設は今すぐ中止するべきだと思います",
        "ダムの建設は今すぐ中止するべきだと思いますよ",
        "good morning",
    ]
    assert same_texts(pd.Series(texts)).tolist() == [0, -1, 0, 3, 4, 4, -1]
