// Tie stories to their topics. Each of $pairs is a story's rank and a topic's.
MATCH (s:Story:Found)
WITH s, [pair IN $pairs WHERE pair[0] = s.rank | pair[1]] AS ranks
MATCH (n:Topic:Found) WHERE n.rank IN ranks
CREATE (s)-[:PART_OF]->(n)
