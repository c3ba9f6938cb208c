// What the accounts in $ids posted. A retweet has its original's text, where that is known.
// Results come as a few long lists, which the driver reads many times faster than a row a tweet.
UNWIND range(0, size($ids) - 1) AS offset
MATCH (:User {id: $ids[offset]})-[:POSTED]->(t)
WITH offset, t, t.text AS text
WHERE (text IS NOT NULL OR t.collected) AND ($always OR $since <= t.created_at < $until)
OPTIONAL MATCH (t)-[r:RETWEETS|REPLIES_TO|QUOTES]->(target)
WITH offset, t, text, max(type(r)) AS kind, max(CASE type(r) WHEN 'RETWEETS' THEN target.text END) AS original
RETURN collect(offset) AS offset, collect(t.id) AS id, collect(coalesce(t.created_at.epochMillis, -1)) AS time,
       collect(coalesce(kind, 'POSTED')) AS kind, collect(coalesce(original, text, '')) AS text
