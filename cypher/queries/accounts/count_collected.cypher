// How many accounts `collected.cypher` gives, and how many adverts they posted in the period.
MATCH (u:User)
WITH u, COLLECT {
  MATCH (u)-[:POSTED]->(t) WHERE t.collected AND ($always OR $since <= t.created_at < $until)
  RETURN coalesce(t.promoted, false)
} AS promoted
WHERE u.has_profile OR promoted <> [] OR EXISTS { (u)-[:FOLLOWS]-() }
RETURN count(u) AS all_accounts, sum(size([each IN promoted WHERE each])) AS adverts
