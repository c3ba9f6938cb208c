// The tweets in $ids, in that order, with their authors.
UNWIND range(0, size($ids) - 1) AS position
MATCH (t:Tweet {id: $ids[position]})
OPTIONAL MATCH (u)-[:POSTED]->(t)
RETURN t.id AS tweet, t.created_at AS time, u.id AS account, u.screen_name AS screen_name,
       coalesce(t.text, head([(t)-[:RETWEETS]->(original) | original.text])) AS text,
       CASE WHEN EXISTS { (t)-[:RETWEETS]->() } THEN 'retweet'
            WHEN EXISTS { (t)-[:REPLIES_TO]->() } THEN 'reply'
            WHEN EXISTS { (t)-[:QUOTES]->() } THEN 'quote' END AS kind
ORDER BY position
