// The hashtags, links and items in the posts of the accounts in $ids. A link has a `domain`, and the others have ''.
UNWIND range(0, size($ids) - 1) AS offset
MATCH (:User {id: $ids[offset]})-[:POSTED]->(t)-[r:TAGGED|LINKS_TO|SHARES]->(item)
RETURN collect(offset) AS offset, collect(t.id) AS id, collect(coalesce(t.created_at.epochMillis, -1)) AS time,
       collect(type(r)) AS kind, collect(coalesce(item.tag, item.url, item.key)) AS item,
       collect(coalesce(item.domain, '')) AS domain
