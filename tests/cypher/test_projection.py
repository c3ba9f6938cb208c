from collections import Counter
from itertools import permutations
from math import log

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cypher import pmi, projection, schema
from cypher.projection import Settings, ensure_projected, project_relations
from cypher.query import analyst
from cypher.relations import definitions
from cypher.relations.listing import plain_cypher
from cypher.results.status import describe
from ingest import loader
from tests.samples import dump, wipe

KINDS = [("TAGGED", "Hashtag {tag: name}", "CO_HASHTAG"), ("LINKS_TO", "Url {id: name, url: name}", "CO_URL")]


def plain_pmi(used, max_users, top_k):
    """The definition, word for word: {(a, b): (shared, W)} with a < b."""
    users_of = Counter(entity for entities in used.values() for entity in entities)
    total = sum(len(entities) for entities in used.values())
    candidates = {account: [] for account in used}
    for i, j in permutations(used, 2):
        shared = [k for k in used[i] & used[j] if users_of[k] <= max_users]
        if shared:
            w = sum(log((1 / len(used[i])) * (1 / len(used[j])) / (users_of[k] / total) ** 2) for k in shared) / len(
                shared
            )
            if round(w * len(shared), 9) > 0:
                candidates[i].append((-round(w * len(shared), 9), -len(shared), j, w))
    return {
        tuple(sorted((i, j))): (-shared, pytest.approx(w))
        for i, found in candidates.items()
        for _, shared, j, w in sorted(found)[: top_k or None]
    }


def post(graph, posts, relationship, node):
    graph.write(
        f"""UNWIND $posts AS post MERGE (u:User {{id: post[0]}}) CREATE (u)-[:POSTED]->(t:Tweet)
            FOREACH (name IN post[1] | MERGE (e:{node}) CREATE (t)-[:{relationship}]->(e))""",
        posts=[(account, list(entities)) for account, entities in posts],
    )


def stored(graph, name):
    rows = graph.read(f"MATCH (a)-[r:{name}]->(b) RETURN a.id AS a, b.id AS b, r.shared AS shared, r.weight AS weight")
    found = {(row["a"], row["b"]): (row["shared"], row["weight"]) for row in rows}
    assert len(found) == len(rows)
    return found


def printed(graph, name):
    """What the plain Cypher of `cypher relations NAME` gives, with no parameter."""
    rows = graph.read(plain_cypher(graph.project, name))
    return {(row["source"], row["target"]): (row.get("shared"), pytest.approx(row["weight"])) for row in rows}


def test_the_worked_example(graph):
    post(graph, [("A", "xy"), ("A", "x"), ("B", "xyz"), ("C", "z"), ("D", "w")], *KINDS[0][:2])
    before = dump(graph)
    project_relations(graph)
    assert stored(graph, "CO_HASHTAG") == {
        ("A", "B"): (2, pytest.approx(0.7138, abs=1e-4)),
        ("B", "C"): (1, pytest.approx(1.4069, abs=1e-4)),
    }
    assert dump(graph) | {"edges": None} == before | {"edges": None}  # no working property is left
    report = project_relations(graph, Settings(max_users=1))
    assert report.edges["hashtag"] == 0
    assert report.left_out["hashtag"].most_popular == ["x", "y", "z"]


ACCOUNTS = st.integers(5, 22).map(str)  # so that "10" sorts before "9"
POSTS = st.lists(st.tuples(ACCOUNTS, st.sets(st.sampled_from("abcdefghij"), max_size=4)), min_size=6, max_size=40)


@settings(max_examples=40)
@given(st.tuples(POSTS, POSTS), st.sampled_from([2, 3, 5, 1000]), st.sampled_from([0, 1, 2, 20]))
def test_pmi_follows_its_definition(graph, monkeypatch, posts_by_kind, max_users, top_k):
    monkeypatch.setattr(projection, "ACCOUNTS_PER_WRITE", 7)
    monkeypatch.setattr(definitions, "ACCOUNTS_PER_READ", 7)
    for name in ("CANDIDATES_PER_READ", "PAIRS_PER_WRITE"):
        monkeypatch.setattr(pmi, name, 30 if name == "CANDIDATES_PER_READ" else 7)
    wipe(graph)
    for posts, (relationship, node, _) in zip(posts_by_kind, KINDS, strict=True):
        post(graph, posts, relationship, node)
    project_relations(graph, Settings(max_users, top_k))
    for posts, (_, _, name) in zip(posts_by_kind, KINDS, strict=True):
        used = {account: set().union(*(tags for author, tags in posts if author == account)) for account, _ in posts}
        assert stored(graph, name) == plain_pmi(used, max_users, top_k)


COUNTED = {"MENTIONS": "MENTIONED", "REPLIES_TO": "REPLIED", "QUOTES": "QUOTED", "RETWEETS": "RETWEETED"}


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from(list(COUNTED)), st.sampled_from("abc")), min_size=5))
def test_the_other_relations_count_tweets_and_have_no_self_loops(graph, acts):
    wipe(graph)
    for kind in COUNTED:
        target = "(b)" if kind == "MENTIONS" else "(:Tweet)<-[:POSTED]-(b)"
        graph.write(
            f"""UNWIND $acts AS act MERGE (a:User {{id: act[0]}}) MERGE (b:User {{id: act[2]}})
                CREATE (a)-[:POSTED]->(:Tweet)-[:{kind}]->{target}""",
            acts=[act for act in acts if act[1] == kind],
        )
    project_relations(graph)
    project_relations(graph)
    for kind, name in COUNTED.items():
        expected = Counter((a, b) for a, how, b in acts if how == kind and a != b)
        assert stored(graph, name) == {pair: (None, count) for pair, count in expected.items()}


def test_the_printed_cypher_gives_the_weights_of_the_fast_path(graph, small_collection):
    loader.load(graph.project, [small_collection])
    for bounds, relations in ((Settings(top_k=0), schema.COUNTED + schema.SHARED), (Settings(8, 2), schema.SHARED)):
        project_relations(graph, bounds)
        for relation in relations:
            assert printed(graph, relation.name) == stored(graph, relation.stored_as) != {}


def test_a_write_makes_the_relations_stale_and_they_are_rebuilt_with_the_last_settings(graph):
    project_relations(graph, Settings(top_k=3))
    assert describe(graph).projection == "current"
    analyst.run(graph, "CREATE (:User {id: 'a'})-[:POSTED]->(:Tweet)-[:MENTIONS]->(:User {id: 'b'})", write=True)
    assert describe(graph).projection == "stale"
    report = ensure_projected(graph)
    assert (report.settings.top_k, report.edges["mention"]) == (3, 1)


NAMES = st.sampled_from("abcdef")
ENTITIES = st.sets(st.sampled_from("uvwxyz"), max_size=3).map(sorted)
TWEETS = st.lists(st.tuples(NAMES, ENTITIES, ENTITIES, st.sampled_from(list(COUNTED)), NAMES), min_size=4, max_size=14)
DERIVED = [*COUNTED.values(), "CO_URL", "CO_HASHTAG"]


@settings(max_examples=20)
@given(TWEETS, TWEETS, st.sets(NAMES, max_size=3), st.lists(st.tuples(NAMES, st.sampled_from(DERIVED), NAMES)))
def test_an_updated_projection_equals_a_fresh_one(graph, first, later, silenced, strays):
    def add(tweets):
        graph.write(
            """UNWIND $tweets AS row MERGE (a:User {id: row[0]}) MERGE (b:User {id: row[4]})
               CREATE (a)-[:POSTED]->(t:Tweet), (b)-[:POSTED]->(target:Tweet)
               FOREACH (name IN row[1] | MERGE (e:Hashtag {tag: name}) CREATE (t)-[:TAGGED]->(e))
               FOREACH (name IN row[2] | MERGE (e:Url {id: name, url: name}) CREATE (t)-[:LINKS_TO]->(e))
               WITH t, row[3] AS act, CASE row[3] WHEN 'MENTIONS' THEN b ELSE target END AS target
               CREATE (t)-[:$(act)]->(target)""",
            tweets=tweets,
        )

    def projected():
        return project_relations(graph, Settings(4, 2)), {name: stored(graph, name) for name in DERIVED}

    wipe(graph)
    add(first)
    projected()
    add(later)
    graph.write("MATCH (u:User)-[:POSTED]->(t) WHERE u.id IN $ids DETACH DELETE t", ids=sorted(silenced))
    graph.write(
        """UNWIND $rows AS row MATCH (a:User {id: row[0]}), (b:User {id: row[2]})
           CREATE (a)-[:$(row[1]) {weight: 1, shared: 1}]->(b)""",
        rows=strays,
    )
    updated = projected()
    graph.write("MATCH (:User)-[r]->(:User) DELETE r")
    assert updated == projected()


def test_an_update_leaves_in_place_the_relationships_that_stay(graph):
    def identities():
        return {row["r"] for row in graph.read("MATCH (:User)-[r]->(:User) RETURN elementId(r) AS r")}

    post(graph, [("A", "xy"), ("B", "xy"), ("C", "w")], *KINDS[0][:2])
    graph.write("MATCH (:User {id: 'A'})-->(t), (b:User {id: 'B'}) CREATE (t)-[:MENTIONS]->(b)")
    project_relations(graph)
    before, weights = identities(), stored(graph, "CO_HASHTAG")
    post(graph, [("D", "z")], *KINDS[0][:2])
    project_relations(graph)
    assert len(before) == 2
    assert identities() == before
    assert stored(graph, "CO_HASHTAG") == {("A", "B"): (2, pytest.approx(log(36 / 16)))} != weights
