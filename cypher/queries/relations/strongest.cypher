// The strongest ties of one type among the accounts in $ids.
UNWIND $ids AS id
MATCH (:User {id: id})-[r:MENTIONED]->(other) WHERE other.id IN $ids
WITH id, other.id AS other, coalesce(r.weight, 1) * coalesce(r.shared, 1) AS strength
// Equal ties are ordered by the last characters of their ids, which favours no part of the map.
ORDER BY strength DESC, right(id, 2) + right(other, 2), id, other LIMIT $limit
RETURN collect([id, other]) AS ties
