// Collected tweets by the language that the platform gave them.
// $limit = 20
MATCH (t:Tweet) WHERE t.collected
RETURN coalesce(t.lang, 'not given') AS language, count(*) AS tweets ORDER BY tweets DESC, language LIMIT $limit
