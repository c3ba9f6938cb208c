// Every link with its site, and how many posts share it.
MATCH (link:Url)
RETURN link.id AS id, link.domain AS domain, COUNT { (link)<-[:LINKS_TO]-() } AS posts
