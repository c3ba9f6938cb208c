"""Drivers: the ranking and the accounts' spans on small tables, and then the command on a graph."""

import json

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.drivers.reactions import KINDS, ranked
from analytics.snapshot.spans import Spans
from cypher.period import DAY, HOUR
from tests.samples import command, tweet, user, write_lines


@settings(max_examples=15)
@given(st.lists(st.tuples(*(st.integers(0, most) for most in (1, 5, 6, 2))), min_size=1, max_size=40))
def test_reach_counts_each_account_once_as_sets_do(rows):
    table = pd.DataFrame(rows, columns=["group", "post", "account", "kind"])
    table = table.assign(author=table["post"] // 2, inside=table["account"] < 3)
    found = ranked(table, None)
    for key, some in table.groupby(["group", "author"]):
        row, reached = found.loc[key], set(some["account"])
        assert row["reach"] == row[list(KINDS)].sum() == len(reached)
        assert (row["retweet"], row["inside"]) == (len({*some["account"][some["kind"] == 0]}), len(reached & {0, 1, 2}))
        assert row["top_reach"] == some.groupby("post")["account"].nunique().max()
    assert all(some.is_monotonic_decreasing for _, some in found.groupby("group")["reach"])


def test_a_channel_that_stops_at_a_limit_is_absent_before_it_and_a_slow_or_bursty_one_is_not():
    times = [
        np.arange(0, 100 * DAY, DAY // 2),  # slow
        np.arange(90 * DAY, 100 * DAY, HOUR),  # busy, and cut off
        np.r_[30 * DAY + np.arange(40), 70 * DAY + np.arange(40)],  # two bursts
        50 * DAY + np.arange(500),  # one sitting
    ]
    spans = Spans(np.repeat(np.arange(4), list(map(len, times))), np.concatenate(times), 5)
    assert [spans.ends(account) for account in range(5)] == [(None, None), ("1970-04-01", None), *[(None, None)] * 3]
    absence = spans.absence(89 * DAY, np.array([0, 1, 1]))
    assert (absence.accounts, absence.involved, round(absence.share, 2)) == (1, 1, 0.24)
    assert spans.absence(89 * DAY, np.array([0])) is spans.absence(91 * DAY, np.array([0, 1])) is None


def drivers(*options):
    return json.loads(command("analytics", "drivers", "--json", *options).stdout)


def test_only_what_an_account_wrote_and_others_took_up_gives_it_reach(graph, tmp_path):
    posts = [tweet(1, 1, "the original", retweet_count=7), tweet(2, 2, "a hit elsewhere", retweet_count=900)]
    command("ingest", "load", write_lines(tmp_path / "without retweets", posts))
    found = drivers()
    assert (found["is_thin"], found["drivers"], [each["id"] for each in found["on_platform"]]) == (True, [], ["2", "1"])

    def reply(id, author, post, to):
        return tweet(id, author, "no", day=3, in_reply_to_status_id_str=str(post), in_reply_to_user_id_str=str(to))

    famous = user(9, followers_count=10**7)
    reactions = [tweet(10 + n, author, retweeted_status=posts[0]) for n, author in enumerate([1, 3, 3, 4, famous])]
    reactions += [reply(20, 3, 1, 1), reply(21, 5, 14, 9), reply(22, 2, 2, 2), reply(23, 3, 99, 8), reply(24, 4, 99, 8)]
    reactions.append(tweet(30, 1, retweeted_status=reply(31, 6, 1, 1)))  # praise that only its subject brought in
    (tmp_path / "sides.csv").write_text("user_id,label\n1,for\n3,for\n8,against\n")
    command("ingest", "load", write_lines(tmp_path / "reactions", reactions))
    command("ingest", "labels", tmp_path / "sides.csv", "--task", "view")
    found = drivers()
    counts = [(each["id"], each["reach"], each["retweeted"], each["replied"]) for each in found["drivers"]]
    assert (counts, found["reacting"], found["on_platform"]) == ([("1", 4, 3, 1), ("8", 2, 0, 2)], 5, [])
    first = found["drivers"][0]
    assert (first["top_post"]["text"], first["platform_counts"]) == ("the original", {"retweets": 7})
    assert [(each["id"], each["inside"]) for each in drivers("--side", "for")["drivers"]] == [("1", 1)]
    assert [each["reach"] for each in drivers("--since", "2024-01-02")["drivers"]] == [2, 2]
