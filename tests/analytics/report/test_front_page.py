"""The first page's order, title and figures, and the network's core. test_findings.py writes whole reports."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.clusters import section
from analytics.clusters.briefing import main_groups
from analytics.clusters.record import Cluster, Clusters, Family
from analytics.explore import languages
from analytics.explore.coverage.record import Bars
from analytics.finding import Point, Weight
from analytics.report import outline, rendering
from analytics.report.front_page import Block, FrontPage
from analytics.report.network import Network
from analytics.topics.timeline import side_by_side
from cypher.errors import FlocklensError
from cypher.period import DAY, MINUTE
from cypher.project import Project, state
from cypher.results.records import Outline

WEIGHTS = {"topics": Weight.MAIN, "stories": Weight.MINOR, "signs": Weight.NOTHING, "rings": Weight.STRIKING}
FRONT = FrontPage(
    "What was posted",
    "",
    "",
    [
        Block(kind, Point(kind, f"On {kind}.", "", kind, weight, ("Floods",) * (kind == "topics")))
        for kind, weight in WEIGHTS.items()
    ],
)


def test_the_page_leads_with_what_matters_unless_the_user_orders_it():
    page = FRONT.following(Outline())
    assert (page.kinds, page.subjects) == (["rings", "topics", "stories", "signs"], ("Floods",))
    page = FRONT.following(Outline(order=["stories"], shown={"stories": "full", "rings": "line", "topics": "no"}))
    assert re.findall(r'<(div|p)[^>]* id="brief-(\w+)"', rendering.preview(page)) == [
        ("div", "stories"),
        ("p", "rings"),
    ]
    assert not page.subjects


def test_notes_stay_text_in_every_place():
    hostile = "</p><script>{{ 7 * 7 }}\x00"
    page = rendering.preview(FRONT.following(Outline(hostile, hostile, notes=dict.fromkeys(WEIGHTS, hostile))))
    assert page.count("&lt;script&gt;{{ 7 * 7 }}") == 3 + len(WEIGHTS) and not re.search("<script|\x00|href", page)


def test_a_bad_outline_is_refused_and_the_stored_one_stays(tmp_path):
    project = Project(tmp_path / "project")
    kept = outline.keep(project, Outline(" A\ntitle\ud800", notes={"rings": " ", "signs": "a\nb\x1b"}))
    assert kept == Outline("A title", notes={"signs": "a\nb"})
    for bad in ({"title": "x" * 121}, {"order": ["ring"]}, {"order": "rings"}, {"shown": {"rings": "big"}}):
        with pytest.raises(FlocklensError):
            outline.edit(project, **bad)
    assert state.OUTLINE.get(project) == kept
    assert outline.edit(project, order=("rings",)) == replace(kept, order=["rings"])


def test_topics_share_one_axis_with_round_times_and_visible_breaks():
    found = side_by_side([[Bars("2024-03-01T21:34:00Z", MINUTE, [n] * 80)] for n in (1, 2)])
    assert found.ticks == {11: "21:45", 26: "22:00", 41: "22:15", 56: "22:30", 71: "22:45"}
    found = side_by_side([[Bars("2024-03-01T00:00:00Z", DAY, [1, 2]), Bars("2024-06-09T00:00:00Z", DAY, [3])]])
    assert (found.rows, found.ticks) == ([[1, 2, None, 3]], {0: "1 Mar", 3: "9 Jun"})


def test_names_at_one_place_on_the_map_do_not_overlap():
    labels = []
    for name in ("Labour", "Supporters of the SNP", "7"):
        labels.append(section._placed(name, 0, 0, labels))
    assert min(np.diff([label.y for label in labels])) >= section.LABEL_HEIGHT and labels[1].x > 50


def test_a_family_is_one_group_unless_only_its_clusters_have_names_and_named_groups_are_shown():
    empty = {key: [] for key in ("terms", "hashtags", "domains", "central", "shared_posts")} | {"activity": {}}
    names = {3: "Unions", 12: "Tiny"}
    clusters = [Cluster(number, names.get(number), size=100 - number, **empty) for number in range(1, 13)]
    found = Clusters(None, 0, 0, clusters, families=[Family([1, 2], 197, 1), Family([3, 4], 193, 1)])
    groups = main_groups(found)
    assert [group.numbers for group in groups] == [[1, 2], [3], [4], [5], [6], [12]]
    assert len({group.colour for group in groups}) == len(groups)


def test_languages_have_names():
    rows = [{"language": code, "tweets": 1} for code in ("in", "id", "pt-BR", "iw", "qme", "xx", "not given")]
    found = languages.by_name(rows)
    assert (
        found.pop("Indonesian") == 2 and {"Portuguese", "Hebrew", "xx", "Not given"} < set(found) and "qme" not in found
    )


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.sets(st.tuples(st.integers(0, 11), st.integers(0, 11)).filter(lambda ends: ends[0] < ends[1]), min_size=1))
def test_the_core_keeps_the_rings_and_cuts_no_account_off(pairs):
    ids, pairs = pd.Index(list("abcdefghijkl")), np.array(sorted(pairs))
    nodes = pd.DataFrame({"id": ids, "ring": pd.array([None] * 11 + [1], "Int64")})
    ends = {end: pd.Categorical.from_codes(pairs[:, at], ids) for at, end in enumerate("ab")}
    whole = Network(nodes, pd.DataFrame(ends | {"weight": pairs.sum(axis=1) + 1.0, "kind": "ties"}))
    core = whole.core(max_nodes=8, max_edges=8)
    inside = whole.edges[whole.edges[["a", "b"]].isin(set(core.nodes["id"])).all(axis=1)]
    assert (len(core.nodes), len(core.edges)) == (8, min(8, len(inside))) and "l" in set(core.nodes["id"])
    assert {*core.edges["a"], *core.edges["b"]} == {*inside["a"], *inside["b"]}
