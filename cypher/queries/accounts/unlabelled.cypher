// The period's collected accounts without an agreed label, and those in $also. An unknown number is 0.
MATCH (u:User) WHERE (u['label_' + $task] IS NULL OR u.id IN $also)
  AND (u.has_profile OR u.has_features OR u.has_edges OR (u)-[:FOLLOWS]-()
    OR EXISTS { (u)-[:POSTED]->(t) WHERE t.collected AND ($always OR $since <= t.created_at < $until) })
RETURN collect(u.id) AS id, collect(coalesce(u.cluster, 0)) AS cluster,
       collect(coalesce(u.has_profile, false)) AS has_profile,
       collect(COUNT { (u)-[:POSTED]->() }) AS tweets, collect(coalesce(u['conf_' + $task], 0)) AS confidence
