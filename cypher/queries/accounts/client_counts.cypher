// How many collected posts each account in $ids sent with each app in the period. `offset` is its place in $ids.
UNWIND range(0, size($ids) - 1) AS offset
MATCH (:User {id: $ids[offset]})-[:POSTED]->(t)
WHERE t.source IS NOT NULL AND t.collected AND NOT coalesce(t.promoted, false)
  AND ($always OR $since <= t.created_at < $until)
WITH offset, t.source AS client, count(*) AS posts
RETURN collect(offset) AS offset, collect(client) AS client, collect(posts) AS posts
