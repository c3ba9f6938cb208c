// Two accounts use the same hashtags.
MATCH (account:User)-[:POSTED]->(post)-[:TAGGED]->(item)
RETURN account, item
