// The apps that each account in $ids posted with in the period, as pairs of its place in $ids and an app.
UNWIND range(0, size($ids) - 1) AS offset
MATCH (:User {id: $ids[offset]})-[:POSTED]->(t)
WHERE t.source IS NOT NULL AND ($always OR $since <= t.created_at < $until)
RETURN collect(DISTINCT [offset, t.source]) AS uses
