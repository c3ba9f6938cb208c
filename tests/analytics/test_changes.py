"""What rose and fell, and what is new, on small tables."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from analytics.changes import news, shifts
from analytics.changes.record import Changes, Reported
from analytics.snapshot.spans import Spans
from cypher.period import DAY
from cypher.results import clearing, ledger
from tests.samples import command, tweet, write_lines

TOPICS = [SimpleNamespace(id=str(at), title="", accounts=9, signature={str(at): 1.0}) for at in range(4)]


def posted(accounts, days, count, topics, seed=0):
    """`topics` has the chance that a post is in each topic. Topic -1 is none."""
    random, chances = np.random.default_rng([seed, count]), [*topics, 1 - sum(topics)]
    columns = {"account": random.choice(accounts, count), "time": random.integers(*np.multiply(days, DAY), count)}
    return pd.DataFrame(columns | {"topic": random.choice([*range(len(topics)), -1], count, p=chances)})


def moved(*parts):
    posts = pd.concat(parts, ignore_index=True)
    spans = Spans(posts["account"].to_numpy(), posts["time"].to_numpy(), posts["account"].max() + 1)
    found = shifts.compare(posts, posts[posts["topic"] >= 0], TOPICS, spans, 10 * DAY)
    return [each.topic for each in found.rose], [each.topic for each in found.fell]


@pytest.mark.parametrize("accounts", [60, 100_000], ids=["timelines", "a keyword sample"])
def test_shares_rise_and_fall_however_much_was_collected(accounts):
    early, late = posted(accounts, (0, 10), 1000, [0.1, 0.02, 0.1]), posted(accounts, (10, 20), 4000, [0.1, 0.1, 0.02])
    assert moved(early, late) == (["1"], ["2"])


@pytest.mark.parametrize(
    "added",
    [
        pd.concat([posted([7], (10, 20), 900, [0, 0, 0, 1]), posted(range(8), (10, 20), 8, [0, 0, 0, 1])]),
        posted(range(60, 66), (8, 20), 900, [0, 0, 0, 0.5]).query(f"topic < 0 or time > {10 * DAY}"),
        posted(range(60, 160), (10, 20), 900, [0, 0, 0, 0.5]),
    ],
    ids=["one account's flood", "channels that stop at a limit", "accounts that were added later"],
)
def test_what_was_collected_makes_no_trend(added):
    assert moved(posted(60, (0, 20), 5000, [0.1, 0.05, 0.02]), added) == ([], [])


def test_a_topic_is_new_if_it_is_unlike_the_reported_ones_and_its_posts_were_not_there():
    posts = pd.concat([posted(9, (0, 5), 100, [0.5, 0.5]), posted(9, (5, 9), 100, [0.5, 0, 0.5])], ignore_index=True)
    for reported_posts, expected in ((100, ["2"]), (50, ["1", "2"])):
        report = Reported("then", reported_posts, 5 * DAY, [TOPICS[0].signature])
        assert [each.id for each in news.since(report, posts, posts, TOPICS[:3]).topics] == expected


def test_a_report_leaves_a_note_that_outlasts_another_on_the_same_data_and_not_an_unload(graph, tmp_path):
    def load(name, day):
        command("ingest", "load", write_lines(tmp_path / name, [tweet(day, 1, day=day)]))

    def report(made):
        found = Changes(reported=Reported("", 1, 0, []), sources=ledger.sources(graph, "data"))
        found.note_report(graph, made)

    load("first", 1)
    report("Monday")
    assert news.last_report(graph) is None
    load("second", 2)
    for made in ("Tuesday", "Wednesday"):
        report(made)
        assert news.last_report(graph).made == "Monday"
    clearing.before_unloading(graph.project)
    assert news.last_report(graph) is None
