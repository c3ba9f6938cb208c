// The accounts that are rows of an export: those with a profile, features, a follow, edges of their own in a list, or
// a collected tweet in the period.
MATCH (u:User)
WHERE u.has_profile OR u.has_features OR u.has_edges OR EXISTS { (u)-[:FOLLOWS]-() }
   OR EXISTS { (u)-[:POSTED]->(t) WHERE t.collected AND ($always OR $since <= t.created_at < $until) }
RETURN collect(u.id) AS ids
