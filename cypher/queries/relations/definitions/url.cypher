// Two accounts link to the same pages.
MATCH (account:User)-[:POSTED]->(post)-[:LINKS_TO]->(item)
RETURN account, item
