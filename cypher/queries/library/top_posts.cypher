// The posts that most accounts in the collection retweeted.
// $limit = 20
MATCH (post:Tweet)<-[:RETWEETS]-()<-[:POSTED]-(u:User)
WITH post, count(DISTINCT u) AS retweeters ORDER BY retweeters DESC, post.id LIMIT $limit
OPTIONAL MATCH (author:User)-[:POSTED]->(post)
RETURN post.id AS tweet, author.screen_name AS screen_name, retweeters, post.text AS text
