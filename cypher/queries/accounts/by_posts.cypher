// How many accounts have each number of collected posts, without adverts, and what their posts hold.
// $only has the ids of the accounts to count, or is null.
MATCH (u:User)-[:POSTED]->(t)
WHERE t.collected AND NOT coalesce(t.promoted, false) AND ($always OR $since <= t.created_at < $until)
  AND ($only IS NULL OR u.id IN $only)
WITH u, COUNT { (t)-[:RETWEETS|QUOTES]->() } > 0 AS passed_on, COUNT { (t)-[:REPLIES_TO]->() } > 0 AS reply,
     COUNT { (t)-[:TAGGED|LINKS_TO|SHARES]->() } > 0 AS marked, t.text IS NOT NULL AS worded
WITH u, count(*) AS posts, sum(toInteger(passed_on)) AS passed_on, sum(toInteger(reply)) AS replies,
     max(passed_on OR marked) AS sharing, max(worded) AS writing
RETURN posts, count(*) AS accounts, sum(passed_on) AS passed_on, sum(replies) AS replies,
       sum(toInteger(sharing)) AS sharing, sum(toInteger(sharing OR writing)) AS saying
