// Collected tweets on each day (UTC) that has any.
MATCH (t:Tweet) WHERE t.collected AND t.created_at IS NOT NULL
RETURN date(t.created_at) AS day, count(*) AS tweets ORDER BY day
