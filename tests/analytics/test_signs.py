"""Signs of automation, on synthetic accounts: each is planted once, among people who must show none."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics import labelling
from analytics.signs import find_signs, profile, text
from analytics.signs.ranking import ranked_clusters
from analytics.signs.record import MarkedAccount, Sign, Signs
from analytics.signs.search import in_posts
from cypher.period import DAY, HOUR, MINUTE, Period
from ingest import loader
from ingest.undo import own_writes
from tests.samples import report_section, tweet, user, write_lines

START = 19_800 * DAY
PEOPLE = 40
ROUNDINGS = [minutes * MINUTE for minutes in (1, 5, 10, 15, 30, 60)]
random = np.random.default_rng(0)


def prose(count):
    return ["".join(random.choice(list("abcdefgh "), 60)) for _ in range(count)]


def waking(count, days=10):
    return START + random.integers(days, size=count) * DAY + random.integers(8 * HOUR, 23 * HOUR, size=count)


PLANTED = {
    "repeats": (waking(8), [f"@name{n} Buy this fine thing today https://example.org/{n}" for n in range(8)]),
    "template": (waking(15), [f"Here is the news at {n}: {rest}" for n, rest in enumerate(prose(15))]),
    "no_rest": (START + random.integers(10 * DAY, size=200), prose(200)),
    "even_gaps": (START + 9 * HOUR + 77 + 1200 * np.arange(20), prose(20)),
    "on_the_minute": (waking(20) // 900 * 900 + np.arange(20) % 2, prose(20)),
    "same_second": (waking(3).repeat(5), prose(15)),
    "rate": (START + 9 * HOUR + np.cumsum(random.integers(5, 30, size=50)), prose(50)),
}
CROWD = [(waking(40), prose(40)) for _ in range(PEOPLE)]


def findings(timelines, kind="post", ids=None):
    """Accounts are numbered by their places in `timelines`."""
    parts = [pd.DataFrame({"account": at, "time": times, "text": texts}) for at, (times, texts) in enumerate(timelines)]
    posts = pd.concat(parts).sort_values(["account", "time"], ignore_index=True)
    words = text.words(pa.chunked_array([posts.pop("text").tolist()])).to_pandas()
    posts = posts.assign(id=ids or posts.index.astype(str), kind=kind, words=words)
    return list(in_posts(posts))


def signs_of(timelines, kind="post"):
    return {each.sign: list(each.shown) for each in findings(timelines, kind) if each.shown}


def rounded(timeline, step):
    return timeline[0] // step * step, timeline[1]


def test_each_planted_account_shows_its_sign_and_no_other():
    assert signs_of([*PLANTED.values(), *CROWD]) == {name: [at] for at, name in enumerate(PLANTED)}


@pytest.mark.parametrize("step", [*ROUNDINGS, DAY])
@pytest.mark.parametrize("files", [2, PEOPLE])
def test_rounded_times_give_no_signs_even_if_only_some_files_have_them(step, files):
    assert signs_of([rounded(each, step) for each in CROWD[:files]] + CROWD[files:]) == {}


TIMELINES = st.builds(rounded, st.sampled_from([*PLANTED.values(), *CROWD[:3]]), st.sampled_from([1, 1, MINUTE, DAY]))


@settings(derandomize=True, deadline=None, max_examples=15)
@given(TIMELINES, st.lists(TIMELINES, min_size=1, max_size=4), st.integers(0, 1500))
def test_other_accounts_posts_change_nothing_about_an_account(own, others, days_later):
    def of_the_first(timelines):
        return [(each.sign, 0 in each.judged, each.shown.get(0)) for each in findings(timelines)]

    assert of_the_first([own, *((times + days_later * DAY, texts) for times, texts in others)]) == of_the_first([own])


@pytest.mark.parametrize(("step", "zone"), [*((each, 0) for each in ROUNDINGS), (DAY, 0), (DAY, 330 * MINUTE)])
@pytest.mark.parametrize("other_step", [1, MINUTE, 5 * MINUTE])
def test_an_account_in_files_of_different_precision_shows_no_sign(step, zone, other_step):
    mixed = [
        (np.append(times[:30] // step * step - zone, times[30:] // other_step * other_step), texts)
        for times, texts in CROWD
    ]
    assert signs_of(mixed) == {}


def test_an_accounts_own_bare_dates_are_left_out_and_its_other_posts_still_count():
    times, texts = PLANTED["rate"]
    (found,) = (each for each in findings([(np.append(times, [START] * 12), texts + prose(12))]) if each.shown)
    assert "at least 50 posts" in found.shown[0].fact and "Not counted: 12 posts" in found.shown[0].fact


def test_facts_state_times_as_finely_as_the_data_has_them():
    def fact(sign, times, texts):
        return next(each for each in findings([(times, texts)]) if each.sign == sign).shown[0].fact

    assert "about 1 day." in fact("even_gaps", START + 777 + (DAY + 31) * np.arange(12), prose(12))
    assert "within 1 day" in fact("repeats", [START] * 6, ["The same few words again"] * 6)


def test_a_profiles_rate_is_not_changed_by_a_later_post_of_another():
    seen = pd.to_datetime(["2021-01-01", "2024-01-01"], utc=True)
    profiles = pd.DataFrame({"created_at": seen[0] - pd.Timedelta(days=200), "observed_at": seen})
    profiles["statuses_count"] = pd.array([145_000, 5], "Int64")
    alone, together = (profile.lifetime_rate(some).shown for some in (profiles[:1], profiles))
    assert alone == together and "500 a day" in alone[0].fact
    # 420 a day up to its post, but a scraper may have fetched the profile weeks later.
    assert not profile.lifetime_rate(profiles.assign(statuses_count=84_000)).shown


def test_whole_minutes_still_show_even_gaps_and_quarter_hours_a_lack_of_rest():
    timelines = [rounded(PLANTED["even_gaps"], MINUTE), rounded(PLANTED["no_rest"], 15 * MINUTE)]
    assert signs_of(timelines) == {"even_gaps": [0], "no_rest": [1]}


@pytest.mark.parametrize("step", ROUNDINGS)
def test_rounding_gives_a_busy_person_no_even_gaps(step):
    times = START + 8 * HOUR + np.cumsum(np.random.default_rng(0).integers(5 * MINUTE, 20 * MINUTE, size=50))
    assert signs_of([rounded((times, prose(50)), step)]) == {}


def test_round_times_are_a_sign_only_if_the_ids_confirm_them():
    times = np.sort(waking(20))

    def check(real_times):
        ids = [str((int(time) * 1000 - 1288834974657) << 22) for time in real_times]
        return next(
            each for each in findings([(times // 900 * 900, prose(20))], ids=ids) if each.sign == "on_the_minute"
        )

    assert list(check(times // 900 * 900).shown) == [0]
    assert not len(check(times).judged)


def test_short_slices_round_the_clock_do_not_show_a_lack_of_rest():
    slices = START + np.arange(5) * (DAY + 5 * HOUR) + 20 * MINUTE
    assert signs_of([(slices.repeat(12) + random.integers(45 * MINUTE, size=60), prose(60))]) == {}


def test_a_sample_taken_three_times_a_day_does_not_show_a_lack_of_rest():
    slices = START + np.arange(30) * 8 * HOUR
    assert signs_of([(slices.repeat(2) + random.integers(HOUR, size=60), prose(60))]) == {}


def test_posts_without_times_or_words_are_judged_by_what_they_have():
    assert signs_of([(np.full(6, np.nan), ["The same few words again"] * 6)]) == {"repeats": [0]}
    assert signs_of([(times, [""] * len(times)) for times, _ in PLANTED.values()], "retweet").keys() == {
        "no_rest",
        "even_gaps",
        "on_the_minute",
    }


@pytest.mark.parametrize("step", [1, DAY])
def test_a_batch_stands_out_from_the_accounts_made_around_it(step):
    made = np.append(START + 7 + np.arange(12) * 100, START + random.integers(-2000 * DAY, 2000 * DAY, size=400))
    made = np.append(made // step * step, [0] * 20)  # 1970 stands for "unknown"
    found = profile.batch(pd.DataFrame({"created_at": pd.to_datetime(made, unit="s", utc=True)}))
    assert sorted(found.shown) == list(range(12))


def test_a_person_whose_hours_drift_has_rest_and_a_bot_that_follows_peoples_days_has_none():
    drifting = np.concatenate([waking(100, 20) + month * (30 * DAY + 2 * HOUR) for month in range(12)])
    by_night = START + np.arange(5 * 24) * HOUR + random.integers(HOUR, size=5 * 24)
    timelines = [drifting, np.append(by_night, waking(100, 5)), np.append(by_night[:40], waking(100, 5))]
    assert signs_of([(times, prose(len(times))) for times in timelines]) == {"no_rest": [1]}


def test_a_footer_is_no_template():
    endings = (
        "\n\nSubscribe to our channel",
        " and so on" * 15 + " Subscribe to our channel",
        " is now on Netflix today",
    )
    assert signs_of([(waking(20), [each + ending for each in prose(20)]) for ending in endings]) == {"template": [2]}


def test_a_feed_sends_half_its_posts_through_a_feed_service():
    clients = ["dlvr.it", "IFTTT", "twitterfeed", "Phone", "IFTTT", "Phone", "Buffer"]
    uses = pd.DataFrame({"account": [0, 1, 1, 1, 2, 2, 3], "client": clients, "posts": [1, 1, 1, 2, 1, 2, 9]})
    assert list(profile.feed(uses).shown) == [0, 1]


def test_a_client_is_rare_only_among_many_accounts():
    uses = pd.DataFrame({"account": range(300), "client": ["own", "tried", *["Phone"] * 298], "posts": 9})
    uses.loc[1, "posts"] = 1
    assert list(profile.rare_client(uses).shown) == [0]
    assert not len(profile.rare_client(uses[:50]).judged)


def test_clusters_are_ranked_by_their_excess_of_accounts_with_signs():
    marked = [MarkedAccount("", None, 5, [Sign("rate", "", [])], cluster) for cluster in [1] * 9 + [2] * 6 + [3, None]]
    assert [each.cluster for each in ranked_clusters(marked, {1: 1000, 2: 20, 3: 1})] == [2, 3, 1]


def test_signs_reach_the_graph_the_queue_and_the_report(graph, tmp_path):
    hostile = "<script>alert(1)</script> said once more"
    posts = [tweet(day, 1, hostile, day) for day in range(1, 7)] + [tweet(10 + n, user(2 + n)) for n in range(20)]
    loader.load(graph.project, [write_lines(tmp_path / "posts", posts)])
    graph.set_on_users({"1": {"automated": True}, "2": {"automated": False}})
    (found,) = json.loads(json.dumps(find_signs(graph)))["accounts"]
    assert found["signs"][1]["fact"].startswith("Posted one text 6 times within 6 days")  # all at noon, like dates
    assert graph.user_property("signs") == {"1": ["declared", "repeats"]}
    assert next(iter(labelling.queue(graph, "bot", "a").items())) == ("1", labelling.SIGNS)
    assert labelling.SIGNS not in labelling.queue(graph, "stance", "a").values()
    assert own_writes.save(graph) is None

    assert "&lt;script&gt;" in report_section(graph, Signs)

    graph.set_on_users({"1": {"automated": None}})
    assert find_signs(graph, Period.of("2024-01-04"))["accounts"] == []
    assert graph.user_property("signs") == {}
