// How many accounts `collected.cypher` gives, and how many adverts they posted in the period.
// $only has the ids of the accounts to count, or is null.
MATCH (u:User) WHERE $only IS NULL OR u.id IN $only
WITH u, COLLECT {
  MATCH (u)-[:POSTED]->(t) WHERE t.collected AND ($always OR $since <= t.created_at < $until)
  RETURN coalesce(t.promoted, false)
} AS promoted
WHERE u.has_profile OR u.has_features OR u.has_edges OR promoted <> [] OR EXISTS { (u)-[:FOLLOWS]-() }
RETURN count(u) AS all_accounts, sum(size([each IN promoted WHERE each])) AS adverts
