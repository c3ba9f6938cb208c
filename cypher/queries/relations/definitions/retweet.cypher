// An account retweets another.
MATCH (source:User)-[:POSTED]->(post)-[:RETWEETS]->()<-[:POSTED]-(target:User)
RETURN source, target
