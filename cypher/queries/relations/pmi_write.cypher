// Mean PMI, step 3 of 3: replace the pairs that end at each of $accounts, which are [id, {other id: properties}].
// A pair that exists already is only updated, which takes half the time of creating it.
// This is written for hashtags, and serves the other relations with the type exchanged.
UNWIND $accounts AS account
MATCH (b:User {id: account[0]})
WITH b, account[1] AS wanted
CALL (b, wanted) {
  MATCH (a:User)-[r:CO_HASHTAG]->(b)
  WITH a.id AS id, collect(r) AS old
  WITH id, old, wanted[id] IS NOT NULL AND size(old) = 1 AS stays
  FOREACH (r IN CASE WHEN stays THEN old END | SET r = wanted[id])
  FOREACH (r IN CASE WHEN NOT stays THEN old END | DELETE r)
  RETURN collect(CASE WHEN stays THEN id END) AS there
}
UNWIND [id IN keys(wanted) WHERE NOT id IN there] AS id
MATCH (a:User {id: id})
CREATE (a)-[:CO_HASHTAG {shared: wanted[id].shared, weight: wanted[id].weight}]->(b)
