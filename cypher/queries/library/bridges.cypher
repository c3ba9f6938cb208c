// The accounts with most ties into a cluster other than their own.
// $limit = 20
MATCH (u:User)-[:MENTIONED|REPLIED|QUOTED|RETWEETED]-(other:User) WHERE u.cluster <> other.cluster
RETURN u.id AS id, u.screen_name AS screen_name, u.cluster AS cluster, other.cluster AS other_cluster,
       count(DISTINCT other) AS accounts
ORDER BY accounts DESC, id, other_cluster LIMIT $limit
