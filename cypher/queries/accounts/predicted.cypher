// Every account with a prediction for $task, and its label for training if it has one.
MATCH (u:User) WHERE u['pred_' + $task] IS NOT NULL
RETURN u.id AS id, u.screen_name AS screen_name, u['pred_' + $task] AS prediction, u['conf_' + $task] AS confidence,
       u['label_' + $task] AS label
ORDER BY id
