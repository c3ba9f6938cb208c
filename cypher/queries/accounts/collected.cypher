// The accounts that are rows of an export: those with a profile, a collected tweet or a follow edge.
MATCH (u:User)
WHERE u.has_profile OR EXISTS { (u)-[:FOLLOWS]-() } OR EXISTS { (u)-[:POSTED]->(t) WHERE t.collected }
RETURN collect(u.id) AS ids
