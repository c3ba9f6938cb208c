// Who first shared a link, or a page below it, as far as the collection shows.
// $link
// $limit = 20
// Flocklens looks up $links from the link, as on the Posts page.
MATCH (l:Url)<-[:LINKS_TO]-(t)<-[:POSTED]-(u:User) WHERE l.id IN $links AND t.created_at IS NOT NULL
WITH l, u, t ORDER BY t.created_at, t.id, l.url
WITH u, head(collect(t)) AS first, head(collect(l.url)) AS link
RETURN first.created_at AS time, u.id AS id, u.screen_name AS screen_name, first.id AS tweet, link
ORDER BY time, id LIMIT $limit
