// What the posts of the accounts in $ids point to: accounts, other posts, hashtags and links, each by its key.
// A link also has a `url` and perhaps a `domain`, and the others have ''.
UNWIND range(0, size($ids) - 1) AS offset
MATCH (:User {id: $ids[offset]})-[:POSTED]->(t)-[r:MENTIONS|REPLIES_TO|QUOTES|RETWEETS|TAGGED|LINKS_TO]->(other)
RETURN collect(offset) AS offset, collect(t.id) AS id, collect(type(r)) AS type,
       collect(coalesce(other.tag, other.id)) AS target,
       collect(CASE WHEN other:Url THEN other.url ELSE '' END) AS url,
       collect(CASE WHEN other:Url THEN coalesce(other.domain, '') ELSE '' END) AS domain
