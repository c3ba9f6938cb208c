// An account quotes another.
MATCH (source:User)-[:POSTED]->(post)-[:QUOTES]->()<-[:POSTED]-(target:User)
RETURN source, target
