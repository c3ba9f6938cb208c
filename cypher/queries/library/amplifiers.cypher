// Who retweets and quotes an account most, and how soon.
// $account
// $limit = 20
MATCH (account:User {id: $account})-[:POSTED]->(post)<-[:RETWEETS|QUOTES]-(echo)<-[:POSTED]-(u:User)
WHERE u <> account
RETURN u.id AS id, u.screen_name AS screen_name, count(DISTINCT post) AS posts,
       percentileDisc(echo.created_at.epochSeconds - post.created_at.epochSeconds, 0.5) AS median_seconds_later,
       'in' AS direction
ORDER BY posts DESC, id LIMIT $limit
