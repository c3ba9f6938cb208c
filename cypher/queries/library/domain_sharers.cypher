// Who links most to a site or its subdomains.
// $domain
// $limit = 20
// Flocklens looks up $links from the domain, as on the Posts page.
MATCH (link:Url)<-[:LINKS_TO]-(t)<-[:POSTED]-(u:User) WHERE link.id IN $links AND t.collected
RETURN u.id AS id, u.screen_name AS screen_name, count(DISTINCT t) AS tweets
ORDER BY tweets DESC, id LIMIT $limit
