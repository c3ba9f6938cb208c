// The dated posts of the accounts in $ids, adverts apart, as long lists. Only a retweet lacks its text here.
UNWIND range(0, size($ids) - 1) AS offset
MATCH (:User {id: $ids[offset]})-[:POSTED]->(t)
WITH offset, t, t.created_at AS time
WHERE $since <= time < $until AND NOT coalesce(t.promoted, false)
OPTIONAL MATCH (t)-[r:RETWEETS|REPLIES_TO]->(target)
WITH offset, t, time, target, coalesce(type(r), '') AS kind
RETURN collect(offset) AS offset, collect(t.id) AS id, collect(time.epochSeconds) AS time, collect(kind) AS kind,
       collect(coalesce(target.id, '')) AS target,
       collect(CASE kind WHEN 'RETWEETS' THEN '' ELSE coalesce(t.text, '') END) AS text
