// The links to a site whose address goes on with $path.
MATCH (link:Url {domain: $domain})
WITH link, substring(link.url, size(split(link.url, '/')[0]) + size(split(link.url, '/')[2]) + 2) AS path
WHERE path STARTS WITH $path
RETURN collect(link.id) AS ids
