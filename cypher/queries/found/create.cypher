// Update or make the node of each topic or story. $nodes has their properties by id, and covers those that exist.
// The label Found tells ours from any that the user made. Returns their element ids by rank.
CALL () {
  MATCH (n:Topic:Found)
  SET n = $nodes[n.id]
  RETURN collect(n.id) AS there
}
FOREACH (id IN [id IN keys($nodes) WHERE NOT id IN there] | CREATE (new:Topic:Found) SET new = $nodes[id])
WITH there
MATCH (n:Topic:Found)
WITH n.rank AS rank, min(elementId(n)) AS node ORDER BY rank
RETURN collect(node) AS made
