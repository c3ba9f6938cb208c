// The relationships of these $types between the two accounts in $pair, with the name of each one's relation.
MATCH (:User {id: $pair[0]})-[r]-(:User {id: $pair[1]}) WHERE type(r) IN $types
RETURN coalesce(r.relation, toLower(type(r))) AS relation, startNode(r).id AS account,
       startNode(r).screen_name AS screen_name, sum(r.weight) AS weight
ORDER BY relation, account
