// The link $id, and those to $site or a subdomain, at $path or below it. A redirect or an archived copy leads to the
// address that it holds.
MATCH (link:Url) WHERE link.url CONTAINS $site OR link.domain ENDS WITH $site
WITH link, split(replace(link.url, '%3A%2F%2F', '://'), '://')[1..] AS addresses
UNWIND range(0, size(addresses) - 1) AS at
WITH link, at, addresses[at] AS address, split(addresses[at], ['/', '?', '&', '#', '%'])[0] AS host
WITH link, substring(address, size(host)) AS path
WHERE '.' + CASE at WHEN 0 THEN coalesce(link.domain, host) ELSE host END ENDS WITH '.' + $site
  AND (path STARTS WITH $path OR $site = 'x.com' AND toLower(path) STARTS WITH toLower($path))
  AND substring(path, size($path), 1) IN ['', '/', '?', '&', '#', '%', '.']
WITH collect(DISTINCT link.id) AS ids
RETURN ids + COLLECT { MATCH (link:Url {id: $id}) RETURN link.id } AS ids
