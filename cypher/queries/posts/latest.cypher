// The ids of an account's tweets, newest first.
MATCH (:User {id: $account})-[:POSTED]->(t) WHERE t.text IS NOT NULL OR t.collected
RETURN t.id AS id ORDER BY t.created_at IS NULL, t.created_at DESC, id SKIP $skip LIMIT $limit
