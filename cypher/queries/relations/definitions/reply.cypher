// An account replies to another.
MATCH (source:User)-[:POSTED]->(post)-[:REPLIES_TO]->()<-[:POSTED]-(target:User)
RETURN source, target
