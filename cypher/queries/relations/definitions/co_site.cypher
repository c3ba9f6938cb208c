// Two accounts link to the same sites.
MATCH (account:User)-[:POSTED]->(post)-[:LINKS_TO]->(link)
RETURN account, link.domain AS item
