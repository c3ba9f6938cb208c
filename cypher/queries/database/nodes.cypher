// The nodes whose element ids are in $ids.
MATCH (n) WHERE elementId(n) IN $ids
RETURN collect(n) AS nodes
