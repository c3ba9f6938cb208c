// Who replied most to the account $key.
MATCH (:User {id: $key})-[:POSTED]->()<-[:REPLIES_TO]-(reply)<-[:POSTED]-(u) WHERE reply.collected AND u.id <> $key
RETURN u.id AS id, count(*) AS tweets ORDER BY tweets DESC, id LIMIT $limit
