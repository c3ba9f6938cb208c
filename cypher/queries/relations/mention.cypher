// A mentions B, for each A in $ids. The weight is the number of A's tweets that do.
UNWIND $ids AS id
MATCH (a:User {id: id})-[:POSTED]->(t)-[:MENTIONS]->(b)
WHERE a <> b AND ($always OR $since <= t.created_at < $until)
WITH a, b, count(*) AS tweets
CREATE (a)-[:MENTIONED {weight: tweets}]->(b)
