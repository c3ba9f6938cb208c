"""An act of several parts counts once as evidence. The accounts are simulated."""

import numpy as np
import pandas as pd
import pytest

from analytics.coordination import joint
from tests.analytics.coordination.test_chance import DAY, HOUR, accounts_of, significant


def independent_channels(parts, seconds_apart, names_authors=True):
    """Each forwards all parts of 12 of the 600 albums or threads that 30 sources post, some hours after each."""
    random = np.random.default_rng(0)
    posted = random.integers(0, 28 * DAY, 600)
    authors = np.arange(600) % 30 if names_authors else np.full(600, -1)
    return [
        (channel, act * parts + part, posted[act] + delay + part * seconds_apart, authors[act], posted[act])
        for channel in range(150)
        for act, delay in zip(random.choice(600, 12, replace=False), random.integers(60, DAY, 12), strict=True)
        for part in range(parts)
    ]


@pytest.mark.parametrize(("seconds_apart", "names_authors"), [(0, True), (20, True), (20, False)])
def test_albums_and_threads_make_no_ring(seconds_apart, names_authors):
    assert accounts_of(significant(independent_channels(8, seconds_apart, names_authors), windows=[600])) == set()


def test_accounts_that_keep_sharing_the_same_threads_are_a_ring_and_each_thread_counts_once():
    random = np.random.default_rng(1)
    ring = [
        (member, 10_000 + 2 * thread + part, thread * DAY + delay + 5 * part, thread, thread * DAY)
        for member in (200, 201, 202)
        for thread, delay in enumerate(random.integers(HOUR, 20 * HOUR, 20))
        for part in range(2)
    ]
    found = significant(independent_channels(2, 5) + ring, windows=[60])
    assert (accounts_of(found), found.pairs["observed"].max()) == ({200, 201, 202}, 20)


def test_two_posts_with_the_same_text_and_links_are_one_joint_action():
    things = [("text", "1", 0), ("link", "b.example", 0), ("link", "a.example", 0), ("text", "2", DAY)]
    rows = [(kind, item, f"a{time}", time, f"b{time}", time + 5) for kind, item, time in things]
    meetings = pd.DataFrame(rows, columns=["kind", "item", "tweet_a", "time_a", "tweet_b", "time_b"])
    meetings = meetings.assign(a="a", b="b", window=60, ring=1)
    listed = joint.joint_posts(meetings).drop_duplicates("action")
    assert (listed["item"].tolist(), joint.count_actions(meetings).tolist()) == (["a.example", "2"], [2])
    pairs = pd.DataFrame({"kind": ["link", "text"], "a": "a", "b": "b"})
    assert joint.own_shares(pairs, meetings).tolist() == [1, 0.5]
