// The text and author of each tweet in $ids.
UNWIND $ids AS id
MATCH (t:Tweet {id: id})
OPTIONAL MATCH (author)-[:POSTED]->(t)
RETURN id, t.text AS text, author.id AS account, author.screen_name AS screen_name
