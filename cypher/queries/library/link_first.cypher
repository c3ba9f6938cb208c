// Who shared a link first, as far as the collection shows.
// $link
// $limit = 20
WITH last(split(split(split($link, '?')[0], '#')[0], '://')) AS address
WITH toLower(split(split(address, '/')[0], ':')[0]) AS host
MATCH (l:Url {domain: CASE WHEN host STARTS WITH 'www.' THEN substring(host, 4) ELSE host END})
// Stored links have lost their tracking, so the longest one that $link begins with is meant.
WHERE l.url IN [$link, rtrim($link, '/')] OR any(sign IN ['?', '/?', '&', '#'] WHERE $link STARTS WITH l.url + sign)
WITH l ORDER BY size(l.url) DESC LIMIT 1
MATCH (l)<-[:LINKS_TO]-(t)<-[:POSTED]-(u:User) WHERE t.created_at IS NOT NULL
WITH l, u, t ORDER BY t.created_at, t.id
WITH l, u, head(collect(t)) AS first
RETURN first.created_at AS time, u.id AS id, u.screen_name AS screen_name, first.id AS tweet, l.url AS link
ORDER BY time, id LIMIT $limit
