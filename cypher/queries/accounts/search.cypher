// Accounts with one of the $ids, or whose handle or name contains $text or matches $pattern.
// An exact match comes first, then accounts that contain the text as it was typed. Ties go to who posted most.
MATCH (u:User)
WITH u, coalesce(u.handle, '') + '\n' + coalesce(u.name, '') AS names,
     coalesce(u.id IN $ids OR u.handle = toLower($text), false) AS exact
WITH u, names, exact, toLower(names) CONTAINS toLower($text) AS as_typed
WHERE exact OR as_typed OR toLower(normalize(names, NFKD)) =~ $pattern
WITH u, exact, as_typed, COUNT { (u)-[:POSTED]->() } AS tweets
ORDER BY exact DESC, as_typed DESC, tweets DESC, u.id LIMIT $limit
RETURN u.id AS id, u.screen_name AS screen_name, u.name AS name, exact, tweets, u.cluster AS cluster,
       u['label_' + $task] AS label, u['pred_' + $task] AS prediction, u['conf_' + $task] AS confidence
