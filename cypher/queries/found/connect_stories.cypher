// Tie stories to their topics, in place of their earlier ones. $topics has a topic's rank by a story's, as text.
MATCH (s:Story:Found)
FOREACH (old IN [(s)-[r:PART_OF]->(:Topic:Found) | r] | DELETE old)
WITH $topics[toString(s.rank)] AS rank, collect(s) AS stories
MATCH (n:Topic:Found {rank: rank})
FOREACH (s IN stories | CREATE (s)-[:PART_OF]->(n))
