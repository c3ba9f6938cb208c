// An account's strongest ties in the projected relations.
// $account
// $limit = 20
MATCH (u:User {id: $account})
MATCH (u)-[r]-(other:User)
WHERE r:MENTIONED|REPLIED|QUOTED|RETWEETED|CO_URL|CO_HASHTAG
   OR (r.weight IS NOT NULL AND NOT r:FOLLOWS|TIED_TO) // a relation of your own
RETURN type(r) AS relation,
       CASE WHEN r:CO_URL|CO_HASHTAG OR r.shared IS NOT NULL THEN 'both' WHEN startNode(r) = u THEN 'out' ELSE 'in' END AS direction,
       other.id AS id, other.screen_name AS screen_name, r.weight AS weight, r.shared AS shared
ORDER BY weight * coalesce(shared, 1) DESC, id, relation, direction LIMIT $limit
