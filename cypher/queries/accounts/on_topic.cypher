// The accounts in $ids with a post, or a retweet of one, that contains one of $keywords, which are in lower case.
UNWIND $ids AS id
MATCH (u:User {id: id})
WHERE EXISTS {
  MATCH (u)-[:POSTED]->(post)-[:RETWEETS]->{0,1}(t) WHERE $always OR $since <= post.created_at < $until
  WITH toLower(t.text) AS text WHERE any(keyword IN $keywords WHERE text CONTAINS keyword)
}
RETURN collect(id) AS ids
