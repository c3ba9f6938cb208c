// The accounts that are rows of an export: those with a profile, a follow edge, or a collected tweet in the period.
MATCH (u:User)
WHERE u.has_profile OR EXISTS { (u)-[:FOLLOWS]-() }
   OR EXISTS { (u)-[:POSTED]->(t) WHERE t.collected AND ($always OR $since <= t.created_at < $until) }
RETURN collect(u.id) AS ids
