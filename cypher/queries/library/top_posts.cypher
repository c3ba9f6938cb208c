// The most retweeted posts: by other accounts in the collection, and then by the platform's counts.
// $limit = 20
CALL () {
  MATCH (post:Tweet)<-[:RETWEETS]-()<-[:POSTED]-(u:User)
  WITH post, collect(DISTINCT u) AS accounts
  WITH post, size(accounts) - COUNT { (author)-[:POSTED]->(post) WHERE author IN accounts } AS retweeters
  RETURN post, retweeters ORDER BY retweeters DESC, coalesce(post.retweet_count, -1) DESC, post.id LIMIT $limit
}
WITH collect({post: post, retweeters: retweeters}) AS retweeted
CALL (retweeted) {
  UNWIND retweeted AS row
  RETURN row.post AS post, row.retweeters AS retweeters
  UNION ALL
  WITH retweeted WHERE size(retweeted) < $limit
  MATCH (post:Tweet) WHERE (post.retweet_count > 0 OR post.favorite_count > 0) AND NOT (post)-[:RETWEETS]-()
  RETURN post, 0 AS retweeters
  ORDER BY coalesce(post.retweet_count, -1) DESC, coalesce(post.favorite_count, -1) DESC, post.id LIMIT $limit
}
OPTIONAL MATCH (author:User)-[:POSTED]->(post)
RETURN post.id AS tweet, author.screen_name AS screen_name, retweeters, post.text AS text,
       post.retweet_count AS retweet_count, post.favorite_count AS favorite_count
ORDER BY retweeters DESC, coalesce(retweet_count, -1) DESC, coalesce(favorite_count, -1) DESC, tweet LIMIT $limit
