import re

import pytest

from cypher.period import Period
from cypher.relations import query

PERIOD = Period.of("2024-01-02")


@pytest.mark.parametrize(
    ("text", "limited"),
    [
        ("MATCH (a:User)-[:POSTED]->(t)-[:RETWEETS]->(o)<-[:POSTED]-(b) RETURN a, b", ["t"]),
        ("match (o)<-[r:`QUOTES`|REPLIES_TO]-(t {lang: ')'})<-[:POSTED]-(a), (o)-[:TAGGED]->(h) return a", ["t"]),
        ("MATCH (a)-[:POSTED]->(s)-[:TAGGED]->(h)<-[:TAGGED]-(t)<-[:POSTED]-(b) RETURN count(*)", ["s", "t"]),
        ("MATCH (a:User)-->(t) WHERE (t)<-[:RETWEETS]-() RETURN toLower(t.source)", ["t"]),
        ("MATCH (a:User) RETURN a, [(a)-[:POSTED]->(s) | s.lang], COUNT { (a)-[:POSTED]->(t) }", ["s", "t"]),
        ("MATCH (a)-[:FOLLOWS]->(b) // (a)-[:POSTED]->(t)\nWHERE a.name = 'MATCH (t:Tweet)' RETURN a, b", []),
        ("MATCH (t IS Tweet) RETURN t UNION MATCH (s)-[:QUOTES]->(t) RETURN t", ["t", "s"]),
        ("MATCH (a)-[:POSTED]->(s)-[:QUOTES]->(t) WHERE t.created_at >= $since RETURN a", ["t"]),
    ],
)
def test_the_period_limits_the_posts_that_act_and_not_those_referred_to(text, limited):
    assert re.findall(r"(\w+)\.created_at", query.within(text, PERIOD)) == limited


@pytest.mark.parametrize(
    ("text", "is_batched"),
    [
        ("MATCH (account)-->(item) WHERE item.text STARTS WITH 'limit' RETURN DISTINCT account, item", True),
        ("MATCH (account)-->(item) RETURN account, item LIMIT 5", False),
        ("MATCH (account)-->(item) WITH item, collect(account) AS us UNWIND us AS u RETURN u AS account, item", False),
        ("MATCH (item:Hashtag) OPTIONAL MATCH (account)-[*2]->(item) RETURN account, item", False),
        ("MATCH (account)-->(item) RETURN item AS account, account AS item", False),
    ],
)
def test_a_query_is_read_in_batches_only_if_its_rows_stay_the_same(text, is_batched):
    assert bool(query.for_accounts(text, "account")) == is_batched
