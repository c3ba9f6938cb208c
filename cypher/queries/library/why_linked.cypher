// Why two accounts are linked: their follows, the posts in which one addresses the other, and what both shared.
// $account
// $other
// $since = "any"
// $until = "any"
// $limit = 50
// Flocklens turns dates into times as for --since and --until, so that the last day is included.
MATCH (a:User {id: $account}), (b:User {id: $other}) WHERE a <> b
WITH a, b, $since = 'any' AND $until = 'any' AS always,
     datetime(replace($since, 'any', '0001-01-01')) AS since, datetime(replace($until, 'any', '9999-01-01')) AS until
CALL (a, b, always, since, until) {
  MATCH (a)-[r:FOLLOWS]-(b)
  RETURN 'follow' AS relation, null AS item, startNode(r) AS author, null AS post, null AS other_post
  UNION
  UNWIND [[a, b], [b, a]] AS way
  WITH way[0] AS author, way[1] AS addressee
  MATCH (author)-[:POSTED]->(post)-[r:MENTIONS|REPLIES_TO|QUOTES|RETWEETS]->(target)
  WHERE (target = addressee OR (addressee)-[:POSTED]->(target)) AND (always OR since <= post.created_at < until)
  RETURN CASE type(r) WHEN 'MENTIONS' THEN 'mention' WHEN 'REPLIES_TO' THEN 'reply' WHEN 'QUOTES' THEN 'quote' ELSE 'retweet' END AS relation,
         null AS item, author, post, CASE WHEN target:Tweet THEN target END AS other_post
  UNION
  // Each account's first post with each hashtag or link that both used.
  UNWIND [a, b] AS user
  MATCH (user)-[:POSTED]->(t)-[:TAGGED|LINKS_TO]->(entity) WHERE always OR since <= t.created_at < until
  WITH entity, user, t ORDER BY t.created_at, t.id
  WITH entity, user, head(collect(t)) AS first ORDER BY user = b
  WITH entity, collect(first) AS posts WHERE size(posts) = 2
  RETURN CASE WHEN entity:Hashtag THEN 'hashtag' ELSE 'url' END AS relation, coalesce(entity.tag, entity.url) AS item,
         a AS author, posts[0] AS post, posts[1] AS other_post
}
WITH relation, {item: item, author: author, post: post, other_post: other_post} AS row ORDER BY post.created_at, post.id, item
WITH relation, count(*) AS total, collect(row)[..$limit] AS rows
UNWIND rows AS row
RETURN relation, total, row.item AS item, row.author.id AS account, row.author.screen_name AS screen_name,
       row.post.id AS tweet, row.post.created_at AS time, row.post.text AS text,
       row.other_post.id AS other_tweet, row.other_post.text AS other_text,
       abs(row.post.created_at.epochSeconds - row.other_post.created_at.epochSeconds) AS gap_seconds
ORDER BY relation, time, tweet, item
