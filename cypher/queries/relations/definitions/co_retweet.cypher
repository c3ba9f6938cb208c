// Two accounts retweet the same posts.
MATCH (account:User)-[:POSTED]->(post)-[:RETWEETS]->(item)
RETURN account, item
