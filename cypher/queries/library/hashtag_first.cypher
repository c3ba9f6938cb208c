// Who used a hashtag first, as far as the collection shows.
// $hashtag
// $limit = 20
MATCH (h:Hashtag {tag: $hashtag})
MATCH (h)<-[:TAGGED]-(t)<-[:POSTED]-(u:User) WHERE t.created_at IS NOT NULL
WITH u, t ORDER BY t.created_at, t.id
WITH u, head(collect(t)) AS first
RETURN first.created_at AS time, u.id AS id, u.screen_name AS screen_name, first.id AS tweet, first.text AS text
ORDER BY time, id LIMIT $limit
