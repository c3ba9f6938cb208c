// For each predicted side, the accounts most confidently predicted to be bots. These are leads; only an audit gives a share.
// $task = "stance"
// $confidence = 0.8
// $limit = 10
MATCH (u:User) WHERE u.pred_bot = 'bot' AND u.conf_bot >= $confidence
WITH u ORDER BY u.conf_bot DESC, u.id
WITH u['pred_' + $task] AS side, collect(u)[..$limit] AS surest
UNWIND surest AS u
RETURN side, u.id AS id, u.screen_name AS screen_name, u.conf_bot AS confidence ORDER BY side, confidence DESC, id
