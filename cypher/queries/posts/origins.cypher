// Who posted each tweet in $ids, and when. What is not known is '' and -1.
UNWIND $ids AS id
MATCH (t:Tweet {id: id})
OPTIONAL MATCH (author)-[:POSTED]->(t)
RETURN collect(id) AS id, collect(coalesce(author.id, '')) AS author, collect(coalesce(t.created_at.epochSeconds, -1)) AS time
