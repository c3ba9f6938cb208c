// The links to a site whose address goes on with $path. A stored link has lost its tracking, so $path may be longer.
MATCH (link:Url {domain: $domain})
WITH link, substring(link.url, size(split(link.url, '/')[0]) + size(split(link.url, '/')[2]) + 2) AS path
WHERE path STARTS WITH $path OR any(sign IN ['?', '/?', '&', '#'] WHERE $path STARTS WITH path + sign)
RETURN collect(link.id) AS ids
