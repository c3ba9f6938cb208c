// An account mentions another.
MATCH (source:User)-[:POSTED]->(post)-[:MENTIONS]->(target:User)
RETURN source, target
