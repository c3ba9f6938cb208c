// The ids of the posts that are tied to each topic or story in $nodes, which are element ids.
UNWIND $nodes AS node
MATCH (n) WHERE elementId(n) = node
RETURN node, [(t:Tweet)-[:PART_OF]->(n) | t.id] AS posts
