"""What a pseudonymised report leaves out. test_findings.py tries to join one to the named report."""

import re

import pandas as pd
import pytest

from analytics.audit import Assessment, estimate
from analytics.clusters import find_clusters
from analytics.report import pseudonyms, spread, write_report
from ingest import loader
from tests.samples import text_of, tweet, user, write_lines


def test_only_what_many_in_a_large_group_use_is_shown(graph, tmp_path):
    """Account 100 has a site, which all its group retweet, and each links to once. The other group is small."""
    loader.load(graph.project, [write_lines(tmp_path / "few", [user(100), user(101)])])
    _, *tables, _, _ = write_report(graph, tmp_path / "of two", pseudonymise=True)
    assert [len(path.read_text().splitlines()) for path in tables] == [1] * len(tables)

    own = [tweet(n, 100, f"https://own.example/{n} #ownslogan") for n in range(1, 41)]
    posts = list(own)
    for n in range(101, 160):
        posts.append(tweet(n, n, "https://own.example/1 #ownslogan https://common.example/1 #commoncause"))
        posts += [tweet(10 * n + k, n, own[k]["text"], retweeted_status=own[k]) for k in range(5)]
    posts += [tweet(n, n, "@user200 https://small.example/1 #smallcircle") for n in range(200, 215)]
    loader.load(graph.project, [write_lines(tmp_path / "posts", posts)])
    find_clusters(graph, relations=["retweet", "mention"])
    named, hidden = (text_of(write_report(graph, tmp_path / str(hide), hide)) for hide in (False, True))
    things = {"own.example", "ownslogan", "common.example", "commoncause", "small.example", "smallcircle"}
    assert all(thing in named for thing in things)
    assert {thing for thing in things if thing in hidden} == {"common.example", "commoncause"}


def test_no_day_language_or_pool_of_a_few_accounts_is_shown_and_the_totals_are_the_named_ones(graph, tmp_path):
    posts = [tweet(n, n, f"@user{100 + n % 2} word", lang="en") for n in range(200, 1200)]
    posts += [tweet(n, n, f"@user{n ^ 1} word", lang="en") for n in range(2000, 2030)]  # 15 pairs
    posts += [tweet(n, 200, "kaixo", day=9, lang="eu") for n in range(3000, 3020)]
    loader.load(graph.project, [write_lines(tmp_path / "posts", posts)])
    named, hidden = (write_report(graph, tmp_path / str(hide), hide)[0].read_text() for hide in (False, True))
    assert "Basque 20" in named and "2024-01-09" in named and not re.search(r"Basque|2024-01-09|9 January", hidden)
    totals = r"([\d,]+) of (?:about )?([\d,]+) accounts fall into (\d+)"
    assert re.findall(totals, named)[0] == re.findall(totals, hidden)[0] == ("1,000", "1,030", "2")
    assert pd.read_csv(tmp_path / "True" / "clusters.csv")["size"].tolist() == [500, 500]


@pytest.mark.parametrize(
    ("topic", "is_named"),
    [
        *((topic, True) for topic in ("nigelfarage", "votenigelfarage2015", "nigel-farage.co.uk", "josémaría", "ann")),
        *((topic, True) for topic in ("ann2024", "blog.kim.example", "kimberly")),
        *((topic, False) for topic in ("planning", "bbc.co.uk", "farage")),
    ],
)
def test_a_topic_that_spells_a_handle_or_name_is_known(topic, is_named):
    handles = ["Nigel_Farage", "ann77", "kimberly@example.social", "kim.example", "co"]
    assert spread.spells_a_name(topic, spread.spellings(handles, ["Jose Maria 🇪🇸"])) == is_named


def test_audits_that_differ_by_a_few_accounts_look_alike_and_their_intervals_still_hold():
    shown = []
    for bots in range(1, 10):
        found = estimate(["bot"] * bots + ["human"] * (100 - bots), [None] * 100, ["human", "bot"])
        how = {"audit": 1, "task": "bot", "drawn_at": "", "size": 100, "population": 900, "seed": 0}
        shown.append(pseudonyms.in_bands(Assessment(**vars(found), **how, cluster=None, model=None)).classes)
        (low, high), (least, most) = (each["bot"]["prevalence"].interval for each in (found.classes, shown[-1]))
        assert least <= low and high <= most
    assert all(each == shown[0] for each in shown)


def test_what_two_accounts_of_a_ring_did_is_not_counted_apart():
    pairs = pd.DataFrame({"ring": "A", "kind": ["link"] * 12 + ["reply"], "a": range(13), "b": range(1, 14)})
    pairs.loc[13] = None, "link", 20, 21
    assert pseudonyms._without_rare_kinds(pairs, ["a", "b"])["kind"].tolist() == ["link and others"] * 13
