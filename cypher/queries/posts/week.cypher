// An account's tweets by day of the week (Monday is 1) and hour, in UTC.
MATCH (:User {id: $account})-[:POSTED]->(t)
WITH t.created_at AS time WHERE time IS NOT NULL
RETURN time.dayOfWeek AS day, time.hour AS hour, count(*) AS tweets
