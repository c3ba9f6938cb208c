// An account's strongest ties of one type. $outgoing is true, false, or null for both directions.
MATCH (u:User {id: $account})-[r:MENTIONED]-(other)
WHERE $outgoing IS NULL OR (startNode(r) = u) = $outgoing
WITH r, other ORDER BY coalesce(r.observed, r.weight * coalesce(r.shared, 1)) DESC, other.id LIMIT $limit
RETURN other.id AS id, other.screen_name AS screen_name, other.cluster AS cluster,
       CASE WHEN $outgoing IS NULL THEN coalesce(r.observed, r.shared) ELSE r.weight END AS strength, r.kind AS kind,
       other['label_' + $task] AS label, other['pred_' + $task] AS prediction, other['conf_' + $task] AS confidence
