// The posts that no test of timing can use.
MATCH (t:Tweet) WHERE (t.created_at IS NULL OR t.promoted) AND t.text IS NOT NULL
RETURN count(CASE WHEN t.promoted THEN 1 END) AS adverts, count(CASE WHEN t.promoted THEN null ELSE 1 END) AS without_time
