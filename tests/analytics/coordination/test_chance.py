"""The tests against chance, on made-up actions. No graph is needed."""

import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.coordination import leads, order, pairing, search
from analytics.coordination.hubs import HubFinder
from analytics.coordination.method import ERROR_RATE, WINDOWS
from analytics.groups.record import Account
from analytics.snapshot.spans import Spans
from analytics.text.copies import same_texts

DAY, HOUR = 86_400, 3600


def searched(rows, kind="retweet", windows=WINDOWS, others=500):
    """`rows` are (account, item, time, the original's author, its time). Each of the `others` also posts alone."""
    random = np.random.default_rng(0)
    acts = pd.DataFrame(rows, columns=["account", "item", "time", "author", "origin"]).astype(np.int64)
    alone = {"account": np.arange(10 * others) % max(others, 1), "time": random.integers(0, 30 * DAY, 10 * others)}
    posts = pd.concat([acts, pd.DataFrame(alone)]).sort_values("time", kind="stable", ignore_index=True)
    acts = posts.dropna().astype(np.int64).reset_index(names="post").drop_duplicates(["account", "item"])
    acts = acts.assign(name=acts["item"].astype(str), source=acts["author"], offered=0)
    acts = acts.sort_values(["item", "time", "account"], ignore_index=True)
    posts = posts.assign(id=posts.index.astype(str), target="", collected=True)
    actions = {kind: acts if kind == "retweet" else acts.drop(columns=["author", "origin"])}
    return search.search(actions, posts, windows, ERROR_RATE), posts


def significant(*arguments, **options):
    return searched(*arguments, **options)[0].results


def test_posts_with_the_same_bare_date_do_not_meet():
    rows = ring(range(600, 606), range(8), np.random.default_rng(0))
    assert len(significant(rows).pairs) == 15
    found, _ = searched([(account, item, time // DAY * DAY, -1, -1) for account, item, time, *_ in rows])
    assert (len(found.results.pairs), found.bursts, found.too_coarse) == (0, [], 48)


def ring(members, items, random, seconds=30):
    starts = {item: random.integers(0, 29 * DAY) for item in items}
    delays = {item: random.integers(600, DAY) for item in items}
    return [
        (m, item, starts[item] + delays[item] + random.integers(seconds), item, starts[item])
        for item in items
        for m in members
    ]


def accounts_of(results):
    return {*results.pairs["a"], *results.pairs["b"]}


def pairs_of(results):
    return set(zip(results.pairs["a"], results.pairs["b"], strict=True))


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


def readers_of_the_news(random):
    """Each link is shared by 45 of 600 accounts, over some minutes."""
    return [
        (a, item, item * 8000 + random.exponential(180), -1, -1)
        for item in range(300)
        for a in 1000 + random.permutation(600)[:45]
    ]


def feed_service(random):
    return [
        (a, 100_000 + 1000 * (a - 700) + tick, 433 + tick * 3 * HOUR + random.integers(20), -1, -1)
        for a in range(700, 720)
        for tick in random.permutation(240)[:60]
    ]


@pytest.mark.parametrize("innocents", [fans, rushes, schedulers, heavy_posters, readers_of_the_news, feed_service])
@pytest.mark.parametrize("seed", range(3))
def test_innocents_are_not_flagged_and_do_not_hide_a_ring(innocents, seed):
    random = np.random.default_rng(seed)
    kind = "link" if innocents in (schedulers, readers_of_the_news, feed_service) else "retweet"
    rows = innocents(random)
    assert pairs_of(significant(rows, kind)) == set()
    members = range(450, 456)
    assert pairs_of(significant(rows + ring(members, range(50_000, 50_012), random), kind)) == set(
        combinations(members, 2)
    )


def test_counts_and_evidence():
    rows = [*ring([1, 2], range(8), np.random.default_rng(0)), (1, 9, 100, -1, -1), (2, 9, 161, -1, -1)]
    results = significant(rows, windows=[60])
    ((observed, expected, shared),) = results.pairs[["observed", "expected", "shared"]].to_numpy()
    assert (observed, shared, "".join(sorted(results.together["name"]))) == (8, 9, "01234567")
    assert 0 < expected < 1


def test_one_thread_retweeted_at_one_time_is_one_coincidence():
    found, _ = searched([(account, item, 5000 + item, 7, -1) for item in range(20) for account in (1, 2)])
    assert ("retweet" in found.tested_kinds, pairs_of(found.results)) == (True, set())


def test_too_little_in_common_cannot_be_tested():
    assert searched(ring(range(10), range(2), np.random.default_rng(0)), others=0)[0].tested_kinds == []


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("size", [30, 150])
def test_a_large_ring_loosens_nothing_for_others(size, seed):
    random, members = np.random.default_rng(seed), range(2000, 2000 + size)
    rows = readers_of_the_news(random) + ring(members, range(500, 512), random)
    assert accounts_of(significant(rows, "link", others=0)) == set(members)


@pytest.mark.parametrize(("size", "others"), [(100, 500), (500, 0), (500, 500), (5000, 600), (5000, 6000)])
def test_a_crowd_of_any_size_is_found_without_its_pairs(size, others):
    results = significant(ring(range(size), range(10), np.random.default_rng(0), 60), "link", others=others)
    assert accounts_of(results) == set(range(size))
    assert len(results.pairs) == size - 1 and 9 * size < len(results.together) < 10 * size


@pytest.mark.parametrize(("seconds", "window"), [(30, 60), (500, 600), (3000, 3600)])
def test_a_ring_is_found_in_the_window_that_fits_it(seconds, window):
    rows = ring(range(6), range(12), np.random.default_rng(0), seconds)
    pairs = significant(rows, "link").pairs
    assert (len(pairs), set(pairs["kind"]), pairs["window"].max()) == (15, {"link"}, window)


def test_the_same_rare_posts_days_apart_are_overlap_unless_they_are_one_authors():
    rows = ring(range(4), range(15), np.random.default_rng(0), 5 * DAY)
    noise = [(10 + item % 400, 100 + item, item * 600, 100 + item, -1) for item in range(4000)]
    pairs = significant(rows + noise).pairs
    assert (len(pairs), set(pairs["kind"]), set(pairs["observed"])) == (6, {"overlap"}, {15})
    assert significant([(*row[:3], 7, row[4]) for row in rows] + noise).pairs.empty


def test_starting_work_together_is_rhythm_unless_it_is_at_the_same_hour_each_day():
    random = np.random.default_rng(0)

    def shifts(hours):
        starts = np.arange(25) * DAY + hours * HOUR
        return [(a, 100 * a + n, at + random.integers(100), -1, -1) for n, at in enumerate(starts) for a in (1, 2)]

    pairs = significant(shifts(random.uniform(6, 20, 25)), "link").pairs
    assert pairs[["kind", "a", "b", "window"]].to_numpy().tolist() == [["rhythm", 1, 2, 120]]
    assert significant(shifts(9.1), "link").pairs.empty


def test_a_busy_member_joins_its_ring_although_no_pair_of_its_own_would_make_one():
    random = np.random.default_rng(0)
    busy = [(1, 1000 + n, random.integers(30 * DAY), -1, -1) for n in range(150)]
    regulars = [(a, 2000 + item, random.integers(30 * DAY), -1, -1) for a in range(100, 400) for item in range(3)]
    pairs = significant(ring(range(1, 9), range(8), random) + busy + regulars, "link").pairs
    joined = pairs[(pairs["a"] == 1) & (pairs["kind"] == "link")]
    assert joined["b"].tolist() == list(range(2, 9)) and (joined["risk"] > 1).all()


def test_being_in_the_same_hour_of_a_collection_of_single_hours_is_no_burst():
    random = np.random.default_rng(0)
    rows = [(n, n // 50, n // 1000 * 9 * DAY + random.integers(HOUR), -1, -1) for n in range(4000)]
    assert max((len(burst.posts) for burst in searched(rows, "link", others=0)[0].bursts), default=0) < 30


def named(numbers):
    return [Account(str(number), None) for number in numbers]


def with_leads(rows, kind):
    found, posts = searched(rows, kind)
    ring_of = np.isin(np.arange(500), list(accounts_of(found.results))).astype(int)
    hubs = HubFinder(posts.dropna().reset_index(names="post"), named)
    return np.flatnonzero(ring_of).tolist(), leads.leads(found, posts, ring_of, named, hubs)


def test_the_bursts_of_a_hubs_squad_are_one_lead():
    random = np.random.default_rng(0)
    squad = ring(range(100, 108), [0], random) + ring(range(102, 110), [1], random)
    rows = [(account, item, time, 7, origin) for account, item, time, _, origin in squad]
    in_rings, found = with_leads(rows + ring(range(200, 206), [2], random), "retweet")
    assert in_rings == [] and found[0].parts == 2
    assert [(lead.size, lead.hub.id, lead.hub.posts) for lead in found] == [(10, "7", 2), (6, "2", 1)]


@pytest.mark.parametrize(("unit", "expected"), [(1, [("600", 2, 24, True)]), (60, [])])
def test_an_agency_is_the_source_of_its_copiers_unless_the_times_are_too_coarse(unit, expected):
    """The two copiers are in no order, and all three post within one minute."""
    random = np.random.default_rng(0)
    starts = enumerate(random.integers(29 * DAY // 60, size=12) * 60)
    rows = [
        (account, item, (start + (1 if account == 600 else random.integers(5, 50))) // unit * unit, -1, -1)
        for item, start in starts
        for account in (600, 601, 602)
    ]
    found, posts = searched(rows, "link")
    spans, rank_of = Spans.of(posts, 603), (np.arange(603) >= 600).astype(int)
    (got,) = order.of_rings(found.results.together, posts.assign(kind="post"), rank_of, spans, named)
    assert [(each.id, each.followed_by, each.first, each.is_copied) for each in got.leaders] == expected
    assert got.occasions == 36 and (got.tied == 36) == (unit == 60)


def test_what_falls_short_is_a_lead_with_the_reason():
    random = np.random.default_rng(0)
    rows = ring(range(100, 160), [0], random) + ring([1, 2], [1, 2], random)
    rows += ring([1, 2], [3], random, DAY) + ring(range(200, 204), range(10, 22), random)
    in_rings, (burst, miss, *_) = with_leads(rows, "link")
    assert in_rings == [200, 201, 202, 203]
    assert (burst.type, burst.size, burst.item) == ("burst", 60, "0")
    assert (miss.type, list(map(str, miss.accounts))) == ("near miss", ["1", "2"]) and "3 occasions" in miss.why


def test_posts_retweeted_100000_times_in_an_hour_need_little_memory():
    random = np.random.default_rng(0)
    account, item = np.divmod(np.arange(300_000), 3)
    rows = np.column_stack([account, item, item * DAY + random.integers(0, HOUR, len(item)), item, item * DAY])
    tracemalloc.start()
    results = significant(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert results.pairs.empty
    assert peak < 600e6  # the pairs within a window alone would take 4 GB


@settings(max_examples=30)
@given(st.sets(st.tuples(st.integers(0, 4), st.integers(0, 6)), min_size=1))
def test_common_items_are_those_of_a_plain_intersection(used):
    account, item = np.array(sorted(used)).T
    a, b = np.array(list(combinations(sorted(set(account)), 2)), np.int64).reshape(-1, 2).T
    index = pairing.ByAccount(account, item)
    pair, one, partner = index.lesser(a, b)
    both = index.find(partner, item[one], item[one]) >= 0
    found = zip(a[pair[both]], b[pair[both]], item[one[both]], strict=True)
    assert sorted(found) == sorted((x, y, k) for x, k in used for y, j in used if x < y and j == k)


@settings(max_examples=30)
@given(st.sets(st.tuples(st.integers(0, 3), st.integers(0, 9), st.integers(0, 3)), max_size=40), st.integers(1, 50))
def test_candidates_are_the_pairs_that_met_twice_however_the_work_is_cut_up(used, rows_per_batch):
    acts = pd.DataFrame(sorted(used), columns=["item", "time", "account"], dtype=int).drop_duplicates(
        ["item", "account"]
    )
    met = acts.merge(acts, on="item").query("account_x < account_y and abs(time_x - time_y) <= 3")
    times = met.groupby(["account_x", "account_y"]).size()
    population = pairing.Population(np.array([9, 9, 9, 9, 10**6]), np.zeros(5, bool), np.arange(5), np.ones(5, bool))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pairing, "ROWS_PER_BATCH", rows_per_batch)
        found = [pair for part in pairing.candidates(acts, 3, 2, 0, population) for pair in zip(*part, strict=True)]
    assert sorted(found) == times.index[times >= 2].tolist()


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
    assert same_texts([pa.array(texts)]).tolist() == [0, -1, 0, 3, 4, 4, -1]
