// Up to $most posts that meet every condition that is not null. The search starts from the one that $by names.
CALL () {
  WITH $words AS words WHERE $by = 'words'
  CALL db.index.fulltext.queryNodes('flocklens_text', words) YIELD node
  RETURN node AS t
  UNION ALL
  WITH $hashtag AS tag WHERE $by = 'hashtag'
  MATCH (:Hashtag {tag: tag})<-[:TAGGED]-(t)
  RETURN t
  UNION ALL
  WITH $links AS links WHERE $by = 'links'
  MATCH (link:Url)<-[:LINKS_TO]-(t) WHERE link.id IN links
  RETURN DISTINCT t
  UNION ALL
  WITH $since AS since WHERE $by = 'dates'
  MATCH (t:Tweet) WHERE since <= t.created_at < $until
  RETURN t
}
WITH t
WHERE ($always OR $since <= t.created_at < $until)
  AND ($hashtag IS NULL OR $by = 'hashtag' OR EXISTS { (t)-[:TAGGED]->(tag) WHERE tag.tag = $hashtag })
  AND ($links IS NULL OR $by = 'links' OR EXISTS { (t)-[:LINKS_TO]->(link) WHERE link.id IN $links })
  AND ($retweets OR NOT (t)-[:RETWEETS]->())
WITH t LIMIT $most
OPTIONAL MATCH (u)-[:POSTED]->(t)
RETURN collect(t.id) AS tweet, collect(coalesce(t.created_at.epochSeconds, -1)) AS time,
       collect(coalesce(u.id, '')) AS account, collect(coalesce(u.cluster, 0)) AS cluster
