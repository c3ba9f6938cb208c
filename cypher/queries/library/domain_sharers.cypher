// Who links to a site most.
// $domain
// $limit = 20
MATCH (:Url {domain: $domain})<-[:LINKS_TO]-(t)<-[:POSTED]-(u:User)
RETURN u.id AS id, u.screen_name AS screen_name, count(DISTINCT t) AS tweets
ORDER BY tweets DESC, id LIMIT $limit
