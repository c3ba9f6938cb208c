// Tie posts to their topic or story. Each of $parts is a node's element id, and the ids of its posts.
UNWIND $parts AS part
MATCH (n) WHERE elementId(n) = part[0]
UNWIND part[1] AS id
MATCH (t:Tweet {id: id})
CREATE (t)-[:PART_OF]->(n)
