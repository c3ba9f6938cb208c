// The predictions that meet every condition that is not null. $labels is labelled, unlabelled or disagreeing.
MATCH (u:User)
WITH u, u['pred_' + $task] AS prediction WHERE prediction = coalesce($predicted, prediction)
WITH u, prediction, u['conf_' + $task] AS confidence, u['label_' + $task] AS label
WHERE confidence >= $confidence AND ($cluster IS NULL OR u.cluster = $cluster)
  AND CASE $labels WHEN 'labelled' THEN label IS NOT NULL WHEN 'unlabelled' THEN label IS NULL
                   WHEN 'disagreeing' THEN label <> prediction ELSE true END
WITH u, prediction, confidence, label, COUNT { (u)-[:POSTED]->() } AS tweets
ORDER BY CASE $order WHEN 'surest' THEN -confidence WHEN 'least sure' THEN confidence WHEN 'tweets' THEN -tweets
                     WHEN 'followers' THEN -u.followers_count ELSE u.handle END, u.id
WITH count(*) AS total, collect([u, prediction, confidence, label, tweets])[$skip..$skip + $limit] AS rows
RETURN total, [row IN rows | {
  id: row[0].id, screen_name: row[0].screen_name, prediction: row[1], confidence: row[2], label: row[3],
  cluster: row[0].cluster, ring: row[0].ring, tweets: row[4], followers: row[0].followers_count,
  model: row[0]['model_' + $task]
}] AS rows
