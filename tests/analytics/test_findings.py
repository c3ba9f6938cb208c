"""Clusters, rings, evidence, the query library and the report, on the synthetic collection."""

import json
import re
from collections import Counter
from itertools import combinations
from xml.etree import ElementTree

import networkx
import numpy as np
import openpyxl
import pandas as pd
import pytest

from analytics import audit, evidence
from analytics.clusters import find_clusters, name_cluster
from analytics.clusters import names as cluster_names
from analytics.coordination import find_rings
from analytics.coordination.record import COLLECT_MORE
from analytics.groups import profiles
from analytics.refresh import as_json, refresh
from analytics.report import outline, pseudonyms, write_report
from analytics.snapshot import taken
from analytics.training.predictions import train_on_graph
from analytics.training.record import Predictions
from cypher.errors import FlocklensError
from cypher.graph.accounts import collected
from cypher.graph.statements import library
from cypher.period import Period
from cypher.projection import ensure_projected
from cypher.query import analyst
from cypher.results import ledger
from cypher.results.records import Outline, Report
from ingest import loader
from ingest.label_files import import_labels
from ingest.synthetic.words import HEADLINES, VIEWS, VIRAL
from tests.samples import Checkpoint, command, nodes, text_of, tweet, user, write_lines

HOSTILE = '=cmd() <script>alert(1)</script><img src="x"> ]]> \x01'


@pytest.fixture(scope="module")
def graph(loaded, collection, tmp_path_factory):
    """The collection, and a ring of two that writes hostile text, with every analysis run.

    A test that changes it takes `restored` too.
    """
    pair = [user(n, f"hostile{n}", name=HOSTILE, description=HOSTILE) for n in (1, 2)]
    posts = [
        tweet(f"{day}{n}", pair[n], f"{HOSTILE} " + " ".join(f"w{day}x{k}" for k in range(9)) + " @hostile1 #Straße")
        | {"created_at": f"2024-03-{day:02}T{day:02}:07:{10 * n:02}Z"}
        for day in range(1, 9)
        for n in (0, 1)
    ]
    posts += [tweet(7, 3, "undated") | {"created_at": None}, user(4, "alone")]
    loader.load(loaded.project, [write_lines(tmp_path_factory.mktemp("more") / "posts", posts)])
    for task in ("bot", "stance"):
        train_on_graph(loaded, task)
    find_clusters(loaded)
    find_rings(loaded)
    audit.draw(loaded, "bot", 50, seed=0)
    import_labels(loaded.project, collection / "bot.csv", "bot")
    loaded.write_in_batches("CALL db.prepareForReplanning()")  # or the server keeps its plans for others' tiny graphs
    return loaded


@pytest.fixture(scope="module")
def checkpoint(graph):
    return Checkpoint(graph)


@pytest.fixture
def restored(checkpoint):
    yield
    checkpoint.restore()


def members(graph, key):
    found = {}
    for account, number in graph.user_property(key).items():
        found.setdefault(number, set()).add(account)
    return found


def test_clusters_follow_the_sides_and_have_profiles(graph):
    found, users = find_clusters(graph), nodes(graph, "User")
    assert "cluster" not in users["4"]
    assert {c["cluster"]: c["size"] for c in found["clusters"]} == Counter(
        u["cluster"] for u in users.values() if "cluster" in u
    )
    assert len({(u["map_x"], u["map_y"]) for u in users.values() if "cluster" in u}) == found["accounts"]
    sides = [cluster["labels"].get("stance", {"none": 0}) for cluster in found["clusters"]]
    assert sum(max(counts.values()) for counts in sides) > 0.6 * 300
    largest = found["clusters"][0]
    side = ("neutral", "against", "support").index(max(sides[0], key=sides[0].get))
    said = " ".join([*VIEWS[side], VIRAL[side], dict(HEADLINES).get(side, "")]).lower()
    assert 2 * sum(term in said for term in largest["terms"]) > len(largest["terms"])
    assert all(largest[key] for key in ("hashtags", "domains", "central", "shared_posts", "activity", "predictions"))
    assert len({post["account"] for post in largest["typical_posts"]}) == 3
    assert {users[member["id"]]["cluster"] for member in largest["central"]} == {largest["cluster"]}


def test_terms_come_from_a_sample_of_large_groups_and_days_from_everyone(graph, monkeypatch):
    ids, read = collected(graph), []
    some = [pd.Series(1.0, ids[:250]), pd.Series(1.0, ids[250:260])]
    posts = profiles.sampled_posts
    monkeypatch.setattr(profiles, "sampled_posts", lambda own, at: read.extend(own.ids[at]) or posts(own, at))
    monkeypatch.setattr(profiles, "MAX_ACCOUNTS_READ", 120)
    monkeypatch.setattr(profiles, "MIN_ACCOUNTS_READ", 20)
    with taken(graph, *profiles.TABLES) as snapshot:
        large, small = profiles.describe(graph, snapshot, some, snapshot.rows)
    assert 100 < len(set(read)) <= 120 and set(ids[250:260]) < set(read)
    query = """MATCH (u:User)-[:POSTED]->(t) WHERE u.id IN $ids AND t.text IS NOT NULL
               RETURN left(toString(t.created_at), 10) AS day, count(*) AS posts"""
    for profile, members in zip((large, small), some, strict=True):
        assert profile.activity == {row["day"]: row["posts"] for row in graph.read(query, ids=list(members.index))}


def test_groups_keep_their_ids_while_most_members_stay(graph, restored):
    before = members(graph, "cluster")
    gathered = find_clusters(graph)["gathered"]
    assert members(graph, "cluster") == before
    gathered_now = find_clusters(graph, seed=5, resolution=0.9)["gathered"]
    after = members(graph, "cluster")
    if after.pop(gathered_now, None):  # its id passes to no real cluster, nor from one
        assert gathered_now == gathered if gathered else gathered_now > max(before)
    for number, group in after.items():
        heirs = [old for old, accounts in before.items() if 2 * len(accounts & group) > len(accounts)]
        heirs = [old for old in heirs if old != gathered]
        assert number in heirs if heirs else number > max(before)
    rings = members(graph, "ring")
    find_rings(graph, window=45)
    assert members(graph, "ring") == rings


def test_a_cluster_keeps_its_name_until_the_name_is_taken_away(graph, restored):
    number = find_clusters(graph)["clusters"][0]["cluster"]
    assert name_cluster(graph, number, " Dam  builders ") == {"cluster": number, "name": "Dam builders"}
    assert [each["name"] for each in find_clusters(graph, seed=3)["clusters"] if each["name"]] == ["Dam builders"]
    for cluster, name, cause in (
        (999, "x", "no cluster 999"),
        (number, "x" * 61, "at most 60"),
        (number, "\0", "control"),
    ):
        with pytest.raises(FlocklensError, match=cause):
            name_cluster(graph, cluster, name)
    name_cluster(graph, number, "")
    assert not cluster_names.read(graph.project)


def test_the_planted_rings_are_found_and_no_one_else(graph, collection):
    found = find_rings(graph)
    planted = pd.read_csv(collection / "rings.csv", dtype=str)
    expected = [set(ring["user_id"]) for _, ring in planted.groupby("ring")] + [{"1", "2"}]
    assert sorted(map(sorted, members(graph, "ring").values())) == sorted(map(sorted, expected))
    assert {ring["kinds"][0] for ring in found["rings"]} == set(planted["kind"]) | {"text"}
    assert found["left_out"] == {"adverts": 0, "without_time": 1}
    pairs = graph.read(
        "MATCH (a)-[r:COORDINATED]->(b) RETURN [a.id, b.id, r.kind] AS key, r.observed > r.expected AS more"
    )
    assert len({tuple(pair["key"]) for pair in pairs}) == len(pairs) == found["pairs"]
    assert all(pair["more"] and pair["key"][0] < pair["key"][1] for pair in pairs)
    assert not re.search("bot|automat|intent|inauthentic", found["verdict"])


def test_evidence_gives_the_posts_and_their_gaps(graph):
    found = evidence.of_pair(graph, "@HOSTILE2", "1")
    assert [[(p["tweet"], p["gap_seconds"]) for p in action["posts"]] for action in found["actions"]] == [
        [(f"{day}0", 0), (f"{day}1", 10)] for day in range(1, 9)
    ]
    assert Counter(tie["relation"] for tie in found["ties"]) == {"mention": 8, "hashtag": 1}
    ring = evidence.of_ring(graph, graph.user_property("ring")["1"], limit=2)
    assert (ring["total"], ring["actions"]) == (8, found["actions"][:2])
    assert "+10 seconds   @hostile2 (11)" in command("analytics", "evidence", "1", "2").stdout
    with pytest.raises(FlocklensError, match="no ring 99"):
        evidence.of_ring(graph, 99)


@pytest.mark.parametrize(
    ("relation", "name"),
    {
        "mention": "MENTIONED",
        "reply": "REPLIED",
        "quote": "QUOTED",
        "retweet": "RETWEETED",
        "url": "CO_URL",
        "hashtag": "CO_HASHTAG",
    }.items(),
)
def test_every_projected_edge_has_as_many_posts_behind_it_as_it_says(graph, relation, name):
    edges = f"MATCH (a)-[r:{name}]->(b) RETURN a.id, b.id, coalesce(r.shared, r.weight) AS n ORDER BY n DESC LIMIT 3"
    for a, b, count in (row.values() for row in graph.read(edges)):
        ties = evidence.of_pair(graph, a, b)["ties"]
        assert sum(tie["relation"] == relation and tie["account"] == a for tie in ties) == count


def sample_parameters(graph):
    query = """MATCH (a:User)-[:RETWEETED]->(b)-[:RETWEETED]->(), (a)<-[:RETWEETED]-(),
                     (a)-[:POSTED]->()-[:LINKS_TO]->(l)
               RETURN a.id AS id, toUpper(a.screen_name) AS account, b.id AS other,
                      l.url AS link, l.domain AS domain,
                      [(a)-[:POSTED]->(t) WHERE t.created_at IS NOT NULL | t.created_at.hour] AS hours LIMIT 1"""
    found = graph.read(query)[0]
    return found | {
        "link": found["link"] + "?utm_source=x",
        "hashtag": "#STRASSE",
        "words": 'w3x1 "script) ',
        "ring": 1,
    }


ANSWERS = {
    "account": lambda rows, p: {"property": "id", "value": p["id"]} in rows,
    "amplifiers": lambda rows, p: rows[0]["posts"] >= rows[-1]["posts"] and rows[0]["median_seconds_later"] > 0,
    "bridges": lambda rows, p: all(row["cluster"] != row["other_cluster"] for row in rows),
    "creation_bursts": lambda rows, p: rows[0]["accounts"] > rows[0]["usual"],
    "daily_volume": lambda rows, p: sum(row["tweets"] for row in rows) == 4016,
    "domain_sharers": lambda rows, p: p["id"] in [row["id"] for row in rows],
    "domains_by_cluster": lambda rows, p: all(row["domain"].endswith(".example") for row in rows),
    "doubtful_labels": lambda rows, p: all(row["label"] != row["prediction"] for row in rows),
    "hashtag_first": lambda rows, p: [row["tweet"] for row in rows] == ["10", "11"],
    "languages": lambda rows, p: rows == [{"language": "en", "tweets": 4000}, {"language": "not given", "tweets": 17}],
    "likely_bots_by_stance": lambda rows, p: all(row["confidence"] >= 0.8 and row["side"] for row in rows),
    "link_first": lambda rows, p: p["id"] in [row["id"] for row in rows] and rows[0]["time"] <= rows[-1]["time"],
    "neighbours": lambda rows, p: p["other"] in [row["id"] for row in rows],
    "path": lambda rows, p: [{row["from_id"], row["to_id"]} for row in rows] == [{p["id"], p["other"]}],
    "rhythm": lambda rows, p: {row["hour"]: row["tweets"] for row in rows} == Counter(p["hours"]),
    "ring_pairs": lambda rows, p: all(row["observed"] > row["expected"] for row in rows),
    "search_posts": lambda rows, p: {row["tweet"] for row in rows} == {"30", "31"},
    "sources": lambda rows, p: p["other"] in [row["id"] for row in rows],
    "timeline": lambda rows, p: [row["time"] for row in rows] == sorted((row["time"] for row in rows), reverse=True),
    "top_domains": lambda rows, p: rows[0]["accounts"] > rows[-1]["accounts"],
    "top_hashtags": lambda rows, p: rows[0]["hashtag"].startswith("dam"),
    "top_posts": lambda rows, p: rows[0]["retweeters"] > 10 and rows[0]["text"],
    "why_linked": lambda rows, p: any(row["relation"] == "retweet" and row["account"] == p["id"] for row in rows),
}


@pytest.mark.parametrize("name", library())
def test_every_named_query_answers_and_lookups_use_an_index(graph, name):
    query, given = library()[name], sample_parameters(graph) | {"limit": 500}
    parameters = {key: given.get(key, default) for key, default in query.parameters.items()}
    rows = analyst.run(graph, name, parameters).rows
    assert rows and ANSWERS[name](rows, given)
    if query.parameters.keys() & {"account", "hashtag", "link", "domain"}:
        with graph.session() as session:
            plan = json.dumps(session.run(f"EXPLAIN {query.text}", parameters).consume().plan)
        assert "IndexSeek" in plan
        assert not re.search("AllNodesScan|LabelScan|TypeScan|IndexScan", plan)


def test_the_report_stands_alone_and_hostile_text_stays_text(graph, tmp_path):
    page, *others = write_report(graph, tmp_path / "report")
    html = page.read_text()
    assert "&lt;script&gt;" in html
    assert not re.search(r"<script|<img|<link|href=(?!\"#)", html)
    briefing = html[html.index('id="briefing"') : html.index("</section>")]
    links = re.findall(r'href="#([^"]+)"', briefing)
    assert {"rings", "clusters"} <= set(links) and all(f'id="{link}"' in html for link in links)
    assert sorted(links, key=lambda link: html.index(f'id="{link}"')) == links
    assert all(
        words in html for words in ("Cluster ", "Ring 1:", "The largest class", "Audit 1", "coordination\n", "<svg")
    )
    accounts = pd.read_csv(page.with_name("accounts.csv"), dtype=str).set_index("id")
    assert accounts["name"]["1"] == f"'{HOSTILE}"
    book = openpyxl.load_workbook(page.with_name("tables.xlsx"))
    assert {row[0]: row[2] for row in book["accounts"].values}["1"].startswith(HOSTILE[:-1])
    assert {cell.data_type for sheet in book for row in sheet for cell in row} <= {"s", "n", "b"}
    assert {"rings", "clusters", "stories", "evidence"} <= set(book.sheetnames)
    network = ElementTree.parse(others[-1])
    ids = {node.get("id") for node in network.findall(".//{*}node")}
    assert ids == set(accounts.index) == set(networkx.read_gexf(others[-1], version="1.3"))
    assert {edge.get(end) for edge in network.findall(".//{*}edge") for end in ("source", "target")} <= ids
    outline.keep(graph.project, Outline("Our title", shown={"rings": "no"}))
    assert ledger.read(graph, Report, str(page)).out_of_date
    assert write_report(graph, tmp_path / "report")[0] == page
    outline.keep(graph.project, Outline())
    assert ">Our title</h1>" in page.read_text() and 'id="rings"' not in page.read_text()
    assert pd.read_csv(page.with_name("pairs.csv")).empty and "coordinated" not in others[-1].read_text()
    assert accounts["ring"].notna().any() and pd.read_csv(page.with_name("accounts.csv"))["ring"].isna().all()
    (tmp_path / "pairs.csv").write_text("mine")
    with pytest.raises(FlocklensError, match="not part of a Flocklens report"):
        write_report(graph, tmp_path)


def test_a_pseudonymised_report_names_nobody(graph, tmp_path):
    outline.keep(graph.project, Outline("alert", "alert", notes={"rings": "alert", "clusters": "alert"}))
    files = write_report(graph, tmp_path / "shared.html", pseudonymise=True)
    outline.keep(graph.project, Outline())
    everything = text_of(files)
    words, users, tweets = set(re.findall(r"\w+", everything)), nodes(graph, "User"), nodes(graph, "Tweet")
    assert words.isdisjoint(
        name for user in users.values() for name in (user["id"], user["screen_name"]) if len(name) > 5
    )
    assert words.isdisjoint(id for id in tweets if len(id) > 5)
    assert not re.search(r"alert|synthetic account|/story/|w3x1|T0\d:07", everything)
    assert not any(post["text"][:40] in everything for post in tweets.values() if len(post.get("text", "")) > 40)
    assert not re.search(r"<circle|Most involved|\+\d+ s|--seed 0 --cluster|--size 50 --seed 0", everything)
    assert not any(ledger.stored(graph.project, Predictions, task).id in everything for task in ("bot", "stance"))
    assert all(
        words in everything
        for words in ("Cluster A: about", "Distinctive hashtags", "as often as chance would give", "Audit 1")
    )


def test_no_columns_join_a_pseudonymised_report_to_the_named_one(graph, tmp_path):
    for kind, options in (("Named", []), ("Pseudonymised", ["--pseudonymise"])):
        assert f"a {kind.upper()} report" in command("analytics", "report", tmp_path / kind, *options).stdout
        assert f"({kind.lower()} report)</title>" in (tmp_path / kind / "report.html").read_text()

    def both(name):
        return (pd.read_csv(tmp_path / kind / name, dtype=str).fillna("") for kind in ("Named", "Pseudonymised"))

    named, hidden = both("accounts.csv")
    assert len(named) - pseudonyms.MIN_GROUP < len(hidden) and hidden["id"].is_monotonic_increasing
    assert (hidden["pred_bot"] != pseudonyms.WITHHELD).mean() > 0.5
    for key in ("id", "cluster", "ring"):
        assert set(hidden[key]) & set(named[key]) <= {""}
    columns = list(hidden.columns[1:])
    for some in (list(some) for size in range(1, len(columns) + 1) for some in combinations(columns, size)):
        # Also for someone who has worked out which group has which letter.
        assert hidden.value_counts(some).min() >= pseudonyms.MIN_GROUP
        if plain := [key for key in some if key not in ("cluster", "ring")]:
            shown = hidden[plain][(hidden[plain] != pseudonyms.WITHHELD).all(axis=1)].drop_duplicates()
            assert shown.merge(named[plain]).value_counts().min() >= pseudonyms.MIN_GROUP

    # Nothing else is about an account, a pair or a post: each row sums up a crowd, in round numbers.
    sizes = {}
    for key in ("cluster", "ring"):
        _, groups = both(f"{key}s.csv")
        sizes[key] = dict(zip(groups[key], groups["size"].astype(int), strict=True))
        assert sizes[key] and all(size >= pseudonyms.MIN_GROUP and size % 10 == 0 for size in sizes[key].values())
    for name, keys in (("pairs", "pairs observed expected"), ("evidence", "actions posts")):
        _, sums = both(f"{name}.csv")
        assert list(sums) == ["ring", "kind", *keys.split()] and set(sums["ring"]) == set(sizes["ring"])
        assert all(len(cell.strip("0.")) == 1 for key in keys.split() for cell in sums[key])
    network = networkx.read_gexf(tmp_path / "Pseudonymised" / "network.gexf", version="1.3")
    assert dict(network.nodes(data="size")) == sizes["cluster"] and network.number_of_edges()
    assert "account-" not in text_of(p for p in tmp_path.glob("Pseud*/*") if p.stem not in ("accounts", "tables"))


def test_a_period_limits_the_analyses_and_leaves_later_exports_whole(graph, restored):
    whole, early = ensure_projected(graph).edges, Period.of(until="2024-03-02")
    found = find_clusters(graph, period=early)
    assert {day for cluster in found["clusters"] for day in cluster["activity"]} == {"2024-03-01", "2024-03-02"}
    assert graph.read("MATCH (:User {id: '2'})-[r:MENTIONED]->() RETURN r.weight AS n") == [{"n": 2}]
    assert ensure_projected(graph).edges == whole
    found = find_rings(graph, period=Period.of("2024-03-01T01:00Z", "2024-03-01T02:00Z"))
    assert found["tested_kinds"] == [] and COLLECT_MORE in found["verdict"]
    assert graph.user_property("ring") == {}
    assert find_rings(graph, period=Period.of("2030-01-01"))["posts"] == 0


def test_adverts_are_left_out_and_changed_data_is_announced(graph, restored, tmp_path):
    analyst.run(graph, "MATCH (:User {id: '2'})-[:POSTED]->(t) SET t.promoted = true", write=True)
    assert [str(warning).split(" are ")[0] for warning in ledger.warnings(graph)] == [
        "The relations",
        "The clusters",
        "The rings",
        "The predictions for bot",
        "The predictions for stance",
    ]
    assert "The clusters are out of date" in command("cypher", "run", "domains_by_cluster").stderr
    assert "out of date" not in write_report(graph, tmp_path)[0].read_text() and not ledger.warnings(graph)
    found = json.loads(command("analytics", "coordination", "--json").stdout)
    assert found["left_out"]["adverts"] == 8
    assert "2" not in np.concatenate([ring["members"] for ring in found["rings"]])


def test_a_refresh_brings_all_up_to_date_with_the_same_models_and_says_what_is_new(graph, restored, tmp_path):
    assert refresh(graph) == []
    models = {task: ledger.stored(graph.project, Predictions, task).id for task in ("bot", "stance")}
    posts = [
        tweet(f"9{day}{n}", 50 + n, "@hostile1 " + " ".join(f"v{day}x{k}" for k in range(9)))
        | {"created_at": f"2024-03-{day:02}T{day:02}:22:{10 * n:02}Z"}
        for day in range(1, 9)
        for n in (0, 1)
    ]
    loader.load(graph.project, [write_lines(tmp_path / "tomorrow", posts)])
    news = as_json(refresh(graph))
    assert (news["relations"]["mention"], news["predictions"]["bot"]["new_accounts"]) == (2, 2)
    assert (news["rings"]["new"], news["clusters"]["new_accounts"]) == ([graph.user_property("ring")["50"]], 2)
    assert {task: ledger.stored(graph.project, Predictions, task).id for task in models} == models
    assert (ledger.warnings(graph), refresh(graph)) == ([], [])
