// Mean PMI, step 1 of 3: the distinct entities of each account in $ids, of which account i has N_i.
// All three steps are written for hashtags, and serve links with the names exchanged.
UNWIND $ids AS id
MATCH (u:User {id: id})
CALL (u) {
  MATCH (u)-[:POSTED]->(t)-[:TAGGED]->(entity)
  WHERE $always OR $since <= t.created_at < $until
  WITH DISTINCT entity
  RETURN collect(entity.tag) AS entities
}
RETURN collect([id, entities]) AS accounts
