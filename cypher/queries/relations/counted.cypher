// A mentions, replies to, quotes or retweets B, for each A in $ids: the four definitions of those names in one pass.
// The weight is the number of A's tweets that do, plus the weights in any loaded lists. $stored_as gives the
// relation's type for each act and for each name. A relationship that is right already stays.
UNWIND $ids AS id
MATCH (a:User {id: id})
CALL (a) {
  MATCH (a)-[:POSTED]->(t)-[act:MENTIONS|REPLIES_TO|QUOTES|RETWEETS]->(target)
  WHERE $always OR $since <= t.created_at < $until
  WITH a, $stored_as[type(act)] AS kind, target
  UNWIND CASE kind WHEN 'MENTIONED' THEN [target] ELSE [(target)<-[:POSTED]-(author) | author] END AS b
  WITH * WHERE a <> b
  RETURN kind, b, 1 AS amount, null AS old
  UNION ALL
  MATCH (a)-[tie:TIED_TO]->(b:User)
  WITH $stored_as[tie.relation] AS kind, b, tie.weight AS amount WHERE kind IS NOT NULL AND a <> b
  RETURN kind, b, CASE WHEN abs(amount) < 1e15 AND amount % 1 = 0 THEN toInteger(amount) ELSE amount END AS amount,
         null AS old
  UNION ALL
  MATCH (a)-[old:MENTIONED|REPLIED|QUOTED|RETWEETED]->(b:User)
  RETURN type(old) AS kind, b, 0 AS amount, old
}
WITH a, kind, b, sum(amount) AS weight, collect(old) AS old
WHERE weight <= 0 OR size(old) <> 1 OR properties(old[0]) <> {weight: weight}
FOREACH (wrong IN old | DELETE wrong)
WITH * WHERE weight > 0
CREATE (a)-[:$(kind) {weight: weight}]->(b)
