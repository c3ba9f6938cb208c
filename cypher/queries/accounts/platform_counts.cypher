// The platform's counts of retweets, replies, quotes and likes, summed over what each account in $ids wrote in the
// period; null where none of its posts has that count. `offset` is its place in $ids.
UNWIND range(0, size($ids) - 1) AS offset
MATCH (:User {id: $ids[offset]})-[:POSTED]->(t)
WHERE NOT EXISTS { (t)-[:RETWEETS]->() } AND NOT coalesce(t.promoted, false)
  AND ($always OR $since <= t.created_at < $until)
WITH offset, [
  CASE WHEN count(t.retweet_count) > 0 THEN sum(toFloat(t.retweet_count)) END,
  CASE WHEN count(t.reply_count) > 0 THEN sum(toFloat(t.reply_count)) END,
  CASE WHEN count(t.quote_count) > 0 THEN sum(toFloat(t.quote_count)) END,
  CASE WHEN count(t.favorite_count) > 0 THEN sum(toFloat(t.favorite_count)) END
] AS counts
RETURN collect(offset) AS offset, collect(counts) AS counts
