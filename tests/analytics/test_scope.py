"""Findings that are limited to a set of accounts."""

import json

import numpy as np
import pandas as pd
import pytest

import flocklens
from analytics import lists
from analytics.scope import choose
from cypher.errors import FlocklensError
from cypher.results import ledger
from ingest import loader
from tests.samples import command, tweet, user, write_lines

SUSPECTS, BYSTANDERS, FEED = ["1", "2", "3", "4"], [str(id) for id in range(10, 50)], "4"
EARLY = "https://example.org/early"


def posts():
    """Suspects 1 to 4 and account 10 share twelve links within seconds. Account 11 had one of those a day before."""
    random, found = np.random.default_rng(0), []

    def post(author, text, seconds):
        time = f"{pd.Timestamp('2024-01-02') + pd.Timedelta(seconds=int(seconds)):%a %b %d %H:%M:%S +0000 %Y}"
        source = "dlvr.it" if author == FEED else "Phone"
        found.append(tweet(1000 + len(found), user(author), text, created_at=time, source=source))

    for number, start in enumerate(np.sort(random.integers(0, 500_000, 12))):
        for author in (*SUSPECTS, "10"):
            post(author, f"https://example.org/{number}" if number else EARLY, start + random.integers(20))
    for author in BYSTANDERS * 6:
        post(author, f"@user{random.choice(BYSTANDERS)}", random.integers(500_000))
    post("11", EARLY, -86_400)
    return found


@pytest.fixture
def project(graph, tmp_path):
    loader.load(graph.project, [write_lines(tmp_path / "posts.jsonl", posts())])
    return flocklens.open(graph.project.path)


def test_each_finding_keeps_to_the_set_and_takes_chance_and_first_posts_from_all(project, graph, tmp_path):
    whole = project.rings()
    pairs = "MATCH (a)-[r:COORDINATED]->(b) WHERE a.id IN $ids AND b.id IN $ids RETURN a.id, b.id, r.p_value AS p"
    before = {tuple(row.values()) for row in graph.read(pairs, ids=SUSPECTS)}
    limited = project.rings(accounts=pd.Series(["@USER1", 2, "https://x.com/user3", "4", "nobody"]))
    assert ([each.members for each in whole.rings], limited.scope.accounts) == ([sorted([*SUSPECTS, "10"])], 4)
    assert [each.members for each in limited.rings] == [SUSPECTS]
    assert {tuple(row.values()) for row in graph.read(pairs, ids=[*SUSPECTS, "10"])} == before

    stories = project.stories(accounts=SUSPECTS, without_feeds=True).stories
    assert {(each.accounts, each.posts) for each in stories} == {(3, 3)}
    assert [each.first.account for each in stories if EARLY in each.links] == ["11"]
    covered = project.coverage(accounts=SUSPECTS)
    assert (covered.posts, covered.accounts, covered.seconds) == (48, 4, project.coverage().seconds)
    assert (project.signs(without_feeds=True).collected, project.signs().scope.feeds) == (43, 1)
    project.clusters(accounts="MATCH (u:User) WHERE size(u.id) = 2 RETURN u")
    assert set() < set(graph.user_property("cluster")) <= set(BYSTANDERS)

    (tmp_path / "secret.txt").write_text("handle\nuser1\nuser2\n")
    printed = json.loads(command("analytics", "signs", "--accounts", tmp_path / "secret.txt", "--json").stdout)
    assert (printed["collected"], printed["scope"]["accounts"], printed["scope"]["of"]) == (2, 2, 44)
    assert "2 of the 44" in command("cypher", "run", "MATCH (u:User) RETURN u.signs").stderr
    page = project.report(tmp_path / "named").read_text()
    assert [page.count(f"{size} of the 44 accounts:") for size in (2, 3, 4, 40)] == [2, 2, 2, 2]
    page = project.report(tmp_path / "hidden", pseudonymise=True).read_text()
    assert "size(u.id)" not in page and "about 40 of the about 40 accounts" in page


def test_a_set_follows_its_origin_and_obeys_forget(project, graph, tmp_path):
    def stale():
        return [each.key for each in ledger.in_graph(graph) if each.out_of_date]

    (file := tmp_path / "list.csv").write_text("user_id\n1\n2\n3\n")
    project.rings(accounts=file)
    project.stories(accounts=file)
    project.signs(accounts="MATCH (u:User) WHERE u.ring > 0 AND u.screen_name <> 'user3' RETURN u.id")
    file.write_text("user_id\n1\n2\n3\n10\n")
    assert stale() == ["stories", "rings"]
    project.refresh()  # the signs wait for the rings that choose their accounts
    file.unlink()
    assert (stale(), project.signs().collected, project.rings().scope.accounts) == ([], 3, 4)
    assert max(each.accounts for each in project.stories().stories) == 4

    command("ingest", "forget", "3", "--yes")
    project.refresh()
    assert [each.members for each in project.rings().rings] == [["1", "10", "2"]]
    assert (project.signs().collected, project.signs().scope.query) == (3, None)
    assert not any("3" in lists.read(path).index for path in project.path.glob("results/*.csv"))
    assert b"user3" not in (project.path / "project.sqlite").read_bytes()

    assert project.rings(accounts="MATCH (u:User) WHERE u.ring > 0 RETURN u").scope.fixed and not stale()
    assert project.rings(accounts="all").scope is None
    for wrong in ("missing.csv", "MATCH (u:User) SET u.x = 1 RETURN u", "MATCH (t:Tweet) RETURN t", [], ["nobody"]):
        with pytest.raises(FlocklensError):
            choose(graph, wrong)


@pytest.mark.parametrize(
    "given",
    [
        ["7", " 8", None],
        np.array([7, 8, 8]),
        pd.Series([7, 8, np.nan]),
        pd.DataFrame({"score": [0.5, 0.1], "User ID": [7, 8]}),
        pd.DataFrame({"score": [0.5, 0.1]}, ["7", "8"]),
    ],
)
def test_ids_are_read_from_any_list_or_table(given):
    assert lists.from_values(given).index.tolist() == ["7", "8"]


def test_rounded_ids_and_masks_are_refused():
    for given in (pd.Series([1.2345678901234567e18]), [True, False]):
        with pytest.raises(FlocklensError):
            lists.from_values(given)
