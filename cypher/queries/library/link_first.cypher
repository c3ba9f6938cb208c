// Who shared a link first, as far as the collection shows.
// $link
// $limit = 20
MATCH (l:Url {id: $link})<-[:LINKS_TO]-(t)<-[:POSTED]-(u:User) WHERE t.created_at IS NOT NULL
WITH l, u, t ORDER BY t.created_at, t.id
WITH l, u, head(collect(t)) AS first
RETURN first.created_at AS time, u.id AS id, u.screen_name AS screen_name, first.id AS tweet, l.url AS link
ORDER BY time, id LIMIT $limit
