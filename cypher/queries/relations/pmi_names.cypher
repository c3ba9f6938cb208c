// The first ten of $items, which are [key, accounts], by how many accounts used them.
UNWIND $items AS row
OPTIONAL MATCH (node) WHERE elementId(node) = row[0]
WITH coalesce('@' + node.screen_name, node.tag, CASE WHEN node:Url THEN node.url END, node.key, node.id, row[0]) AS name,
     row[1] AS accounts
ORDER BY accounts DESC, name LIMIT 10
RETURN collect(toString(name)) AS names
