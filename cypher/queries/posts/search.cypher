// The posts that meet every condition that is not null. The search starts from the one that $by names.
// $words finds too many, so the `text` is checked afterwards. A retweet has its original's words as well as its own.
CALL () {
  WITH $words AS words WHERE $by = 'words'
  CALL db.index.fulltext.queryNodes('flocklens_text', words) YIELD node
  // A retweet says all that its original does, even where its own text is cut or absent.
  UNWIND [node] + [(node)<-[:RETWEETS]-(copy) WHERE NOT coalesce(copy.text, '') ENDS WITH node.text | copy] AS t
  RETURN t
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
  UNION ALL
  WITH $by AS by WHERE by = 'all'
  MATCH (t:Tweet)
  RETURN t
}
WITH t
WHERE ($always OR $since <= t.created_at < $until)
  AND (t.collected OR $embedded AND t.text IS NOT NULL)
  AND ($hashtag IS NULL OR $by = 'hashtag' OR EXISTS { (t)-[:TAGGED]->(tag) WHERE tag.tag = $hashtag })
  AND ($links IS NULL OR $by = 'links' OR EXISTS { (t)-[:LINKS_TO]->(link) WHERE link.id IN $links })
  AND ($retweets OR NOT (t)-[:RETWEETS]->())
// A retweet's counts are its original's, so it comes last, like a post without a time or a count.
WITH t ORDER BY coalesce(CASE WHEN $order = 'oldest' THEN -t.created_at.epochSeconds
                                      WHEN $order = 'newest' THEN t.created_at.epochSeconds
                                      WHEN t[$order] IS NOT NULL AND NOT EXISTS { (t)-[:RETWEETS]->() } THEN t[$order] END, -1e18) DESC,
                        id(t) // breaks ties the same way for each $skip, so that no post is missed
SKIP $skip LIMIT $limit
OPTIONAL MATCH (u)-[:POSTED]->(t)
WITH t, u, coalesce(t.text, '') AS own
RETURN collect(t.id) AS tweet, collect(coalesce(t.created_at.epochSeconds, -1)) AS time,
       collect(coalesce(u.id, '')) AS account, collect(coalesce(u.cluster, 0)) AS cluster,
       collect(CASE WHEN $with_text
                    THEN coalesce(head([(t)-[:RETWEETS]->(original) WHERE NOT own ENDS WITH original.text
                                        | original.text + '\n']), '') + own
                    ELSE '' END) AS text
