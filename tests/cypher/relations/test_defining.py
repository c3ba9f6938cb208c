import json
from math import log

import pytest

import flocklens
from analytics import refresh
from analytics.clusters.method import make_clusters
from analytics.clusters.record import Clusters
from analytics.dataset import read_export
from analytics.dataset.export import ExportOptions, export
from analytics.evidence import pair_evidence
from cypher import relations
from cypher.errors import FlocklensError
from cypher.graph import accounts
from cypher.project import state
from cypher.projection import ensure_projected, project_relations
from cypher.query import analyst
from cypher.relations import defining, definitions
from cypher.relations.listing import plain_cypher
from cypher.results import ledger
from cypher.results.records import Relations, Settings
from ingest import loader
from ingest.undo import forget, own_writes
from tests.cypher.test_projection import printed, stored
from tests.samples import command, tweet, user, write_lines

CO_RETWEET = "MATCH (account:User)-[:POSTED]->()-[:RETWEETS]->(item) RETURN account, item"
RETWEETS = "MATCH (source:User)-[:POSTED]->()-[:RETWEETS]->()<-[:POSTED]-(target) RETURN source, target"
# By day: who retweets which of account 9's posts.
ACTS = {2: ["1x", "1y", "2x", "2y", "2z"], 3: ["3z", "4w"]}


@pytest.fixture
def graph(graph, tmp_path):
    originals = {name: tweet(ord(name), 9, f"post {name}") for name in "wxyz"}
    retweets = [
        tweet(f"{day}{at}00", user(who), "RT", day, retweeted_status=originals[post], source="an app")
        for day, acts in ACTS.items()
        for at, (who, post) in enumerate(acts)
    ]
    loader.load(graph.project, [write_lines(tmp_path / "posts.jsonl", retweets)])
    return graph


def test_a_defined_relation_works_wherever_a_built_in_one_does(graph, tmp_path):
    weights = {("1", "2"): (2, pytest.approx(log(49 / 24))), ("2", "3"): (1, pytest.approx(log(49 / 12)))}
    made = json.loads(command("cypher", "define", "Co_Retweet", f"{CO_RETWEET};", "--json").stdout)
    assert (made["name"], made["edge_type"], made["edges"]) == ("co_retweet", 8, 2)
    assert stored(graph, "CO_RETWEET") == weights == printed(graph, "co_retweet")
    make_clusters(graph)

    project = flocklens.open(graph.project.path)
    by_id = """MATCH (a)-[r:RETWEETED]->(b) WHERE r.weight > 1
               RETURN a.id AS source, b.id AS target, r.weight / 2.0 AS weight"""
    project.define_relation("posts", by_id)
    assert stored(graph, "POSTS") == {("1", "9"): (None, 1), ("2", "9"): (None, 1.5)} == printed(graph, "posts")
    assert project.relations()["edges"].tolist()[7:] == [4, 2, 2]

    export(graph, tmp_path / "export", ExportOptions("none"))
    data = read_export(tmp_path / "export")
    assert (data.relations[8:], data.manifest.counts.edges["co_retweet"]) == (("co_retweet", "posts"), 4)
    assert data.manifest.definitions["co_retweet"] == CO_RETWEET
    only = data.with_relations(["8"])
    assert {"".join(data.ids[pair]) for pair in only.edge_index.T} == {"12", "21", "23", "32"}
    assert data.targets.query("kind == 'posts'")["count"].tolist() == [1, 2]
    assert len(export(graph, tmp_path / "mgtab", ExportOptions("none", "mgtab")).relations) == 7

    assert accounts.degrees(graph, "2") == {"Retweets": 1, "co_retweet": 2, "posts to": 1}
    assert [row["strength"] for row in accounts.neighbours(graph, "2", "co_retweet")] == [2, 1]
    assert {tie["text"] for tie in pair_evidence(graph, "1", "2").ties} == {"post x", "post y"}
    assert [tie["weight"] for tie in pair_evidence(graph, "9", "2").ties if tie["relation"] == "posts"] == [1.5]
    assert own_writes.save(graph) is None

    refresh.refresh(graph)
    assert ledger.read(graph, Clusters).settings.relations[8:] == ["co_retweet", "posts"]
    assert make_clusters(graph, ["co_retweet"]).accounts == 3
    command("cypher", "define", "co_retweet", "--remove")
    assert stored(graph, "CO_RETWEET") == {} and relations.names(graph.project)[8:] == ["posts"]
    assert [bool(change.removed) for change in refresh.refresh(graph)] == [True]


def test_definitions_follow_the_data_the_period_and_the_bounds(graph):
    unbatched = CO_RETWEET.replace("RETURN", "WITH * RETURN")
    by_value = "MATCH (account)-[:POSTED]->(t WHERE true OR false)-[:RETWEETS]->(o) RETURN account, [o.id, 1] AS item"
    texts = {"a": CO_RETWEET, "b": unbatched, "c": by_value, "pairs": RETWEETS}
    for name, text in texts.items():
        defining.define(graph, name, text)
    assert stored(graph, "A") == stored(graph, "B") == stored(graph, "C") != {}
    project_relations(graph, Settings(2, since="2024-01-02T00:00:00Z", until="2024-01-03T00:00:00Z"))
    assert stored(graph, "A") == {("1", "2"): (2, pytest.approx(log(25 / 24)))} == printed(graph, "a")
    assert stored(graph, "A") == stored(graph, "B") == stored(graph, "C")
    assert stored(graph, "PAIRS") == stored(graph, "RETWEETED") == {("1", "9"): (None, 2), ("2", "9"): (None, 3)}

    third_user = """MATCH (:User {id: '3'})-[:POSTED]->(t), (x:Tweet {id: '120'})
                    SET t.created_at = datetime('2024-01-02') CREATE (t)-[:RETWEETS]->(x)"""
    analyst.run(graph, third_user, write=True)
    assert analyst.warnings(graph, "MATCH ()-[:PAIRS]->() RETURN 1", [])
    report = ensure_projected(graph)
    assert (report.edges["pairs"], report.left_out["a"].most_popular) == (3, ["120"])
    assert stored(graph, "A") == stored(graph, "C") == printed(graph, "a")
    assert stored(graph, "A")["1", "2"][0] == 1

    defining.define(graph, "a", "MATCH (source:User {handle: 'user1'}), (target:User) RETURN source, target // user1")
    assert len(stored(graph, "A")) == 4
    forget.forget(graph.project, forget.plan(graph.project, ["1"]))
    assert "user1" not in state.DEFINITIONS.get(graph.project)["a"].query
    assert ensure_projected(graph).edges["a"] == 0


def test_a_refusal_names_its_cause_and_changes_nothing(graph):
    graph.write("MATCH (a:User {id: '1'}), (b:User {id: '2'}) CREATE (a)-[:KNOWS]->(b)")
    defining.define(graph, "mine", CO_RETWEET)
    defining.define(graph, "later", "MATCH (source)-[:MINE]-(target) RETURN source, target")
    before = state.DEFINITIONS.get(graph.project), stored(graph, "MINE"), stored(graph, "LATER")
    late_failure = "UNWIND range(200, 0, -1) AS n MATCH (account:User) RETURN account, 1 / n AS item"
    refused = [
        ("mine", "MATCH (account:User) SET account.x = 1 RETURN account, 1 AS item", "read-only"),
        ("mine", "MATCH (u:User) RETURN u, u.id AS item", "`u, item`"),
        ("mine", "MATCH (account:Tweet) RETURN account, 1 AS item", "Tweet"),
        ("mine", "MATCH (u:User) RETURN u.screen_name AS account, 1 AS item", "user"),
        ("mine", f"{RETWEETS}, 'heavy' AS weight", "heavy"),
        ("mine", f"{RETWEETS}, 0.0 / 0.0 AS weight", "finite"),
        ("mine", "MATCH (account:User) RETURN account, account.label_bot AS item", "label_bot"),
        ("mine", "MATCH (account:User) RETURN account, $x AS item", r"\$x"),
        ("mine", "MATCH (source)-[:LATER]->(target) RETURN source, target", "LATER"),
        ("mine", late_failure, "zero"),
        *((name, CO_RETWEET, f"(?i){name}") for name in ("hashtag", "posted", "co_url", "knows", "1st", "a-b")),
    ]
    for name, text, cause in refused:
        with pytest.raises(FlocklensError, match=cause):
            defining.define(graph, name, text)
    for name in ("mine", "retweet", "unknown"):
        with pytest.raises(FlocklensError, match=name):
            defining.remove(graph, name)
    assert before == (state.DEFINITIONS.get(graph.project), stored(graph, "MINE"), stored(graph, "LATER"))
    assert not ledger.read(graph, Relations).out_of_date
    assert graph.user_property("x") == {}


def test_loaded_lists_add_to_built_in_relations_and_make_new_ones(graph):
    edges = [
        ("1", "retweet", 2.0, "9"),
        ("5", "retweet", 0.5, "1"),
        ("2", "hashtag", 3.0, "1"),
        ("1", "likes", 2.0, "3"),
    ]
    graph.write(
        """UNWIND $edges AS edge MERGE (a:User {id: edge[0]}) MERGE (b:User {id: edge[3]})
           CREATE (a)-[:TIED_TO {relation: edge[1], weight: edge[2]}]->(b)""",
        edges=edges,
    )
    state.LOADED_RELATIONS.put(graph.project, ["hashtag", "likes", "retweet"])
    project_relations(graph)
    retweets = stored(graph, "RETWEETED")
    assert (retweets["1", "9"], retweets["5", "1"], retweets) == ((None, 4), (None, 0.5), printed(graph, "retweet"))
    assert (stored(graph, "CO_HASHTAG"), stored(graph, "LIKES")) == ({("1", "2"): (None, 3)}, {("1", "3"): (None, 2)})
    state.LOADED_RELATIONS.put(graph.project, [])
    assert "likes" not in project_relations(graph).edges and stored(graph, "LIKES") == {}


def test_the_examples(graph):
    graph.write(
        """MATCH (:User {id: '9'})-[:POSTED]->(original {id: '119'}) MATCH (u:User) WHERE u.id <> '9'
           CREATE (u)-[:POSTED]->(t:Tweet)-[:LINKS_TO]->(:Url {domain: CASE WHEN u.id < '3' THEN 'a.org' ELSE u.id END})
           FOREACH (_ IN CASE WHEN u.id > '2' THEN [1] END | CREATE (t)-[:REPLIES_TO]->(original))
           FOREACH (_ IN CASE WHEN u.id = '1' THEN [1] END |
                    CREATE (t)-[:REPLIES_TO]->(:Tweet)<-[:POSTED]-(:User {id: '8'}))"""
    )
    found = {name: set(printed(graph, name)) for name in definitions.examples()}
    defining.define(graph, "varied", plain_cypher(graph.project, "co_retweet").replace("avg(log(", "avg(2 * log("))
    assert stored(graph, "VARIED")["2", "3"] == (None, pytest.approx(2 * log(49 / 12)))
    assert found == {"co_reply": {("3", "4")}, "co_retweet": {("1", "2"), ("2", "3")}, "co_site": {("1", "2")}}
