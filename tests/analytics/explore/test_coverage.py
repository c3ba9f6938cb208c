import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from analytics.explore.coverage.command import app
from analytics.explore.coverage.method import assess, make_coverage
from analytics.report import environment
from cypher.graph import accounts
from cypher.period import Period
from cypher.project import state
from cypher.results import ledger
from cypher.results.records import Settings
from ingest import loader
from tests.samples import tweet, write_lines

START = 28_487_520  # 1 March 2024, in minutes
DAY = 1440


def covered(times, accounts_by_posts=None, **totals):
    """Of posts at these minutes from START, by default each of another account."""
    minutes, posts = np.unique(np.array(times, np.int64) + START, return_counts=True)
    rows = [
        {"posts": each, "accounts": count, "passed_on": 0, "replies": 0, "sharing": count, "saying": count} | totals
        for each, count in (accounts_by_posts or {1: len(times)}).items()
    ]
    return assess(minutes, posts, rows, Period())


def busy(start, minutes):
    return list(range(start, start + minutes)) * 30


def month(posts):
    """By day only, with nights of several silent hours."""
    random = np.random.default_rng(0)
    return random.integers(0, 30, posts) * DAY + random.normal(14 * 60, 150, posts).astype(int)


def verdicts(found):
    return {answer.topic: answer.verdict for answer in found.answers}


def test_slices_are_measured_and_drawn_by_the_minute_without_strays():
    found = covered([-900 * DAY, *busy(600, 12), *busy(700, 60), 9 * DAY, *busy(20 * DAY - 10, 30)])
    assert [each.when for each in found.slices] == [
        "1 March 2024, 10:00 to 10:11",
        "1 March 2024, 11:40 to 12:39",
        "20 March 2024, 23:50 to 21 March 2024, 00:19",
    ]
    assert "covers 1 hour 42 minutes in all, in 3 separate slices between 1 March 2024 and 21 March" in found.headline
    assert [(bars.unit, bars.posts) for bars in found.bars] == [("minute", [30] * size) for size in (12, 60, 30)]
    assert found.strays == 2
    assert verdicts(found) == {"stories": "partly", "amplifiers": "no", "signs": "no", "rings": "no", "sides": "partly"}
    assert environment().get_template("explore/coverage/report.html").module.section(found).count("<title>") == 102


@pytest.mark.parametrize("posts", [100, 5000, 500_000])
def test_nights_are_no_breaks(posts):
    found = covered(month(posts), {20: posts // 20}, passed_on=posts // 3)
    assert "days without a break" in found.headline
    assert [(bars.unit, sum(bars.posts)) for bars in found.bars] == [("day", posts)]
    assert set(verdicts(found).values()) == {"yes"}


def test_an_outage_is_a_break_and_many_slices_share_one_axis():
    times = month(50_000)
    assert [each.first[:10] for each in covered(times[times // DAY != 10]).slices] == ["2024-03-01", "2024-03-12"]
    daily = covered([minute for day in range(20) for minute in busy(day * DAY, 10)])
    assert (len(daily.slices), daily.seconds, [bars.posts for bars in daily.bars]) == (20, 12_000, [[300] * 20])


@pytest.mark.parametrize("a_day", [3, 300])
def test_bare_dates_cover_whole_days(a_day):
    found = covered([day * DAY for day in range(20)] * a_day, {20: a_day})
    assert found.time_covered == "20 days without a break (1 March 2024 to 20 March 2024, UTC)"
    assert [(bars.unit, bars.posts) for bars in found.bars] == [("day", [a_day] * 20)]
    assert {verdicts(found)[topic] for topic in ("stories", "signs", "rings")} == {"partly"}
    weekly = covered([0, 7 * DAY] * 300)
    assert [(each.when, each.length) for each in weekly.slices] == [(f"{day} March 2024", "1 day") for day in (1, 8)]


def test_next_to_nothing():
    assert covered([], {1: 0}).headline == "The collection has no posts."
    assert "covers 1 minute without a break" in covered([5]).headline
    undated = covered([], {6: 10})
    assert (undated.undated, undated.bars, verdicts(undated)["rings"]) == (60, [], "no")


def test_it_counts_collected_posts_and_is_kept_until_they_or_the_period_change(graph, tmp_path):
    embedded = tweet(9, 9, "old", day=20)
    posts = [
        tweet(1, 1, "one #tag", day=1),
        tweet(2, 1, "RT @user9: old", day=2, retweeted_status=embedded),
        tweet(3, 2, "no", day=2, in_reply_to_status_id_str="1", in_reply_to_user_id_str="1"),
        tweet(4, 3, "undated") | {"created_at": None},
    ]
    loader.load(graph.project, [write_lines(tmp_path / "posts", posts)])
    found = make_coverage(graph)
    assert (found.posts, found.accounts, found.undated, found.slices[-1].last[:10]) == (4, 3, 1, "2024-01-02")
    assert [(band.name, band.accounts) for band in found.posts_per_account[:3]] == [("1", 2), ("2", 1), ("3 to 4", 0)]
    assert (found.all_accounts, found.adverts) == (len(accounts.collected(graph)), 0) == (4, 0)
    assert found.answers[1].why == "Retweets and quotes are 25% of the posts."
    printed = json.loads(CliRunner().invoke(app, ["--json", "--since", "2024-01-02"]).stdout)
    assert (printed["posts"], printed["accounts"]) == (2, 2)
    assert found.headline in CliRunner().invoke(app, []).stdout

    ledger.keep(graph.project, replace(found, posts=99))
    assert make_coverage(graph).posts == 99
    state.CHOSEN_SETTINGS.put(graph.project, Settings(until="2024-01-02T00:00:00Z"))
    assert make_coverage(graph).posts == 1
    loader.load(graph.project, [write_lines(tmp_path / "more", [tweet(5, 5, "more", day=1)])])
    assert make_coverage(graph).posts == 2
