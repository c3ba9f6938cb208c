// The nodes and relationships that have one of these $labels, $types or $keys, apart from the nodes of findings.
MATCH (n:!Found) WHERE any(label IN labels(n) WHERE label IN $labels) OR any(key IN $keys WHERE n[key] IS NOT NULL)
RETURN n AS node, null AS relationship, null AS to
UNION ALL
MATCH (n)-[r]->(to) WHERE type(r) IN $types OR any(key IN $keys WHERE r[key] IS NOT NULL)
RETURN n AS node, r AS relationship, to
