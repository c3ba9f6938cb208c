// An account's tweets, newest first.
// $account
// $limit = 20
MATCH (u:User {id: $account})-[:POSTED]->(t:Tweet) WHERE t.text IS NOT NULL OR t.collected
WITH t ORDER BY t.created_at IS NULL, t.created_at DESC, t.id LIMIT $limit
RETURN t.id AS tweet, t.created_at AS time,
       CASE WHEN EXISTS { (t)-[:RETWEETS]->() } THEN 'retweet'
            WHEN EXISTS { (t)-[:REPLIES_TO]->() } THEN 'reply'
            WHEN EXISTS { (t)-[:QUOTES]->() } THEN 'quote'
            ELSE 'post' END AS kind,
       coalesce(t.text, head([(t)-[:RETWEETS]->(original) | original.text])) AS text
