// The sites that most of each cluster's accounts link to.
// $limit = 5
MATCH (u:User)-[:POSTED]->()-[:LINKS_TO]->(link:Url) WHERE u.cluster IS NOT NULL AND link.domain IS NOT NULL
WITH u.cluster AS cluster, link.domain AS domain, count(DISTINCT u) AS accounts ORDER BY accounts DESC, domain
WITH cluster, collect([domain, accounts])[..$limit] AS top
UNWIND top AS row
RETURN cluster, row[0] AS domain, row[1] AS accounts ORDER BY cluster, accounts DESC, domain
