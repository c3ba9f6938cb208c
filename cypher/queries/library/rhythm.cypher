// How many tweets an account posted in each hour of the day (UTC).
// $account
MATCH (:User {id: $account})-[:POSTED]->(t) WHERE t.created_at IS NOT NULL
RETURN t.created_at.hour AS hour, count(*) AS tweets ORDER BY hour
