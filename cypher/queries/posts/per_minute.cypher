// The collected posts of each minute that has any, without adverts. Minutes count from 1970.
// $only has the ids of the authors to count, or is null.
MATCH (t:Tweet)
WHERE t.collected AND NOT coalesce(t.promoted, false) AND t.created_at IS NOT NULL
  AND ($always OR $since <= t.created_at < $until)
  AND ($only IS NULL OR EXISTS { (u:User)-[:POSTED]->(t) WHERE u.id IN $only })
WITH t.created_at.epochSeconds / 60 AS minute, count(*) AS posts ORDER BY minute
RETURN collect(minute) AS minutes, collect(posts) AS posts
