// A shortest chain of follows, mentions, replies, quotes and retweets between two accounts, of six steps at most.
// $account
// $other
MATCH (a:User {id: $account}), (b:User {id: $other}) WHERE a <> b
MATCH path = shortestPath((a)-[:FOLLOWS|MENTIONED|REPLIED|QUOTED|RETWEETED*..6]-(b))
UNWIND relationships(path) AS r
RETURN startNode(r).id AS from_id, startNode(r).screen_name AS from, type(r) AS relation,
       endNode(r).id AS to_id, endNode(r).screen_name AS to
