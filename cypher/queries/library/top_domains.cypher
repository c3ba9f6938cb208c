// The sites that most accounts linked to.
// $limit = 20
MATCH (link:Url)<-[:LINKS_TO]-(t:Tweet)<-[:POSTED]-(u:User) WHERE link.domain IS NOT NULL AND t.collected
RETURN link.domain AS domain, count(DISTINCT u) AS accounts, count(DISTINCT t) AS tweets
ORDER BY accounts DESC, domain LIMIT $limit
