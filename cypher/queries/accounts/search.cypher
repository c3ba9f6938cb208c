// Accounts whose id is $search, or whose handle or name contains it. An exact match is first, then who posted most.
WITH toLower($search) AS search
MATCH (u:User) WHERE search = '' OR u.id = $search OR u.handle CONTAINS search OR toLower(u.name) CONTAINS search
WITH u, coalesce(u.id = $search OR u.handle = search, false) AS exact, COUNT { (u)-[:POSTED]->() } AS tweets
ORDER BY exact DESC, tweets DESC, u.id LIMIT $limit
RETURN u.id AS id, u.screen_name AS screen_name, u.name AS name, exact, tweets, u.cluster AS cluster,
       u['label_' + $task] AS label, u['pred_' + $task] AS prediction, u['conf_' + $task] AS confidence
