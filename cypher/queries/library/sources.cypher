// Whom an account retweets and quotes most.
// $account
// $limit = 20
MATCH (account:User {id: $account})-[:POSTED]->()-[:RETWEETS|QUOTES]->(post)<-[:POSTED]-(u:User)
WHERE u <> account
RETURN u.id AS id, u.screen_name AS screen_name, count(DISTINCT post) AS posts, 'out' AS direction
ORDER BY posts DESC, id LIMIT $limit
