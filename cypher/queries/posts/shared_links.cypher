// Each link that several tweets hold, with those that are no retweets.
MATCH (link:Url) WHERE COUNT { (link)<-[:LINKS_TO]-() } > 1
MATCH (link)<-[:LINKS_TO]-(t) WHERE NOT (t)-[:RETWEETS]->()
RETURN collect(t.id) AS id, collect(link.url) AS url
