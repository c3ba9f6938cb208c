// The posts that hold all of some words, best match first. Retweets are left out.
// $words
// $limit = 20
// Each word is quoted, so that nothing in it counts as search syntax.
WITH [word IN split(replace(replace($words, '\\', ' '), '"', ' '), ' ') WHERE word <> ''] AS words WHERE words <> []
CALL db.index.fulltext.queryNodes('flocklens_text', reduce(all = '', word IN words | all + ' +"' + word + '"'))
YIELD node AS t
WHERE NOT (t)-[:RETWEETS]->()
WITH t LIMIT $limit
OPTIONAL MATCH (u:User)-[:POSTED]->(t)
RETURN t.id AS tweet, t.created_at AS time, u.id AS id, u.screen_name AS screen_name, t.text AS text
