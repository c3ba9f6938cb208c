// An account follows another.
MATCH (source:User)-[:FOLLOWS]->(target:User)
RETURN source, target
