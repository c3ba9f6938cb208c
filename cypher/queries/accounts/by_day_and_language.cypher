// How many accounts wrote the collected tweets of each day (UTC), and of each language.
MATCH (u:User)
CALL (u) {
  MATCH (u)-[:POSTED]->(t) WHERE t.collected
  UNWIND [toString(date(t.created_at)), coalesce(t.lang, 'not given')] AS value
  RETURN DISTINCT value
}
RETURN value, count(*) AS accounts
