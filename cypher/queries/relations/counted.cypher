// A mentions, replies to, quotes or retweets B, for each A in $ids. The weight is the number of A's tweets that do.
// $stored_as gives the relation's type for each of the four acts. A relationship that is right already stays.
UNWIND $ids AS id
MATCH (a:User {id: id})
CALL (a) {
  MATCH (a)-[:POSTED]->(t)-[act:MENTIONS|REPLIES_TO|QUOTES|RETWEETS]->(target)
  WHERE $always OR $since <= t.created_at < $until
  WITH a, $stored_as[type(act)] AS kind, target
  UNWIND CASE kind WHEN 'MENTIONED' THEN [target] ELSE [(target)<-[:POSTED]-(author) | author] END AS b
  WITH * WHERE a <> b
  RETURN kind, b, 1 AS tweet, null AS old
  UNION ALL
  MATCH (a)-[old:MENTIONED|REPLIED|QUOTED|RETWEETED]->(b:User)
  RETURN type(old) AS kind, b, 0 AS tweet, old
}
WITH a, kind, b, sum(tweet) AS tweets, collect(old) AS old
WHERE tweets = 0 OR size(old) <> 1 OR properties(old[0]) <> {weight: tweets}
FOREACH (wrong IN old | DELETE wrong)
WITH * WHERE tweets > 0
CREATE (a)-[:$(kind) {weight: tweets}]->(b)
