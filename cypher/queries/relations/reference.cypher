// A replies to B, for each A in $ids. The weight is the number of A's tweets that do.
// Quotes and retweets are built by the same query, with their two types in place of these.
UNWIND $ids AS id
MATCH (a:User {id: id})-[:POSTED]->(t)-[:REPLIES_TO]->(target)
WHERE $always OR $since <= t.created_at < $until
MATCH (target)<-[:POSTED]-(b)
WHERE a <> b
WITH a, b, count(*) AS tweets
CREATE (a)-[:REPLIED {weight: tweets}]->(b)
