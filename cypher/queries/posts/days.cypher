// How many posts each group made on each day. $groups has the group of each account in $ids.
UNWIND range(0, size($ids) - 1) AS offset
MATCH (:User {id: $ids[offset]})-[:POSTED]->(t)
WITH $groups[offset] AS group, t, t.created_at AS time
WHERE time IS NOT NULL AND (t.collected OR t.text IS NOT NULL) AND ($always OR $since <= time < $until)
WITH group, date(time) AS day, count(*) AS posts
RETURN group, toString(day) AS day, posts
