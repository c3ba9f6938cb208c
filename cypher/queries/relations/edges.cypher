// The relationships of one type that start at the accounts in $ids.
UNWIND range(0, size($ids) - 1) AS offset
MATCH (:User {id: $ids[offset]})-[r:MENTIONED]->(other)
RETURN collect(offset) AS offset, collect(other.id) AS target, collect(toFloat(coalesce(r.weight, 1))) AS weight
