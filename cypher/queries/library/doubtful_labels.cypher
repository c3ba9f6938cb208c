// The labels that a model which was trained without them most confidently disagrees with.
// $task = "bot"
// $limit = 20
MATCH (u:User) WHERE u['label_' + $task] <> u['pred_' + $task]
RETURN u.id AS id, u.screen_name AS screen_name, u['label_' + $task] AS label, u['pred_' + $task] AS prediction,
       u['conf_' + $task] AS confidence
ORDER BY confidence DESC, id LIMIT $limit
