// The posts that match words, "a phrase", this OR that, and -not, newest first. Retweets are left out, unless you ask for them.
// $words
// $retweets = false
// $limit = 20
// Flocklens looks up $posts from the words, as on the Posts page.
UNWIND $posts AS id
MATCH (t:Tweet {id: id})
OPTIONAL MATCH (u:User)-[:POSTED]->(t)
RETURN t.id AS tweet, t.created_at AS time, u.id AS id, u.screen_name AS screen_name,
       coalesce(t.text, head([(t)-[:RETWEETS]->(original) | original.text])) AS text
ORDER BY time IS NULL, time DESC, tweet
