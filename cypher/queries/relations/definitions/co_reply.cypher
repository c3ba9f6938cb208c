// Two accounts answer the same accounts.
MATCH (account:User)-[:POSTED]->(post)-[:REPLIES_TO]->()<-[:POSTED]-(item:User)
WHERE item <> account
RETURN account, item
