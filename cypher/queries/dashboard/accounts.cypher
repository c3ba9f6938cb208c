// Accounts whose handle, name or id contains $search, with their label and prediction for one task.
// Those with a prediction come first, and among them those who posted most.
MATCH (u:User)
WHERE ($search = '' OR u.id = $search OR u.handle CONTAINS toLower($search) OR toLower(u.name) CONTAINS toLower($search))
  AND ($predicted IS NULL OR u['pred_' + $task] = $predicted)
WITH u, COUNT { (u)-[:POSTED]->() } AS tweets
ORDER BY u['pred_' + $task] IS NULL, tweets DESC, u.id LIMIT $limit
RETURN u.id AS id, u.screen_name AS screen_name, u.name AS name, u.description AS description, tweets,
       u['label_' + $task] AS label, u['pred_' + $task] AS prediction, u['conf_' + $task] AS confidence
