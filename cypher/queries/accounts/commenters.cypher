// Who replied most to the account $key.
MATCH (:User {id: $key})-[:POSTED]->()<-[:REPLIES_TO]-(reply)<-[:POSTED]-(u)
WHERE reply.collected AND u.id <> $key AND ($always OR $since <= reply.created_at < $until)
RETURN u.id AS id, count(*) AS tweets ORDER BY tweets DESC, id LIMIT $limit
