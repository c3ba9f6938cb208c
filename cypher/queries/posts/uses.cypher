// The hashtags, sites and retweeted posts of the accounts in $ids, each once an account.
UNWIND range(0, size($ids) - 1) AS offset
MATCH (:User {id: $ids[offset]})-[:POSTED]->(t)
WHERE $always OR $since <= t.created_at < $until
MATCH (t)-[r:TAGGED|LINKS_TO|RETWEETS]->(item)
WITH DISTINCT offset, type(r) AS kind,
     CASE type(r) WHEN 'TAGGED' THEN item.tag WHEN 'LINKS_TO' THEN item.domain ELSE item.id END AS item
WHERE item IS NOT NULL
RETURN collect(offset) AS offset, collect(kind) AS kind, collect(item) AS item
