// For each list of tweets in $lists, the sums of the platform's own counts; null where no tweet has that count.
UNWIND range(0, size($lists) - 1) AS position
CALL (position) {
  UNWIND $lists[position] AS id
  MATCH (t:Tweet {id: id})
  RETURN CASE WHEN count(t.retweet_count) > 0 THEN sum(toFloat(t.retweet_count)) END AS retweets,
         CASE WHEN count(t.reply_count) > 0 THEN sum(toFloat(t.reply_count)) END AS replies,
         CASE WHEN count(t.quote_count) > 0 THEN sum(toFloat(t.quote_count)) END AS quotes,
         CASE WHEN count(t.favorite_count) > 0 THEN sum(toFloat(t.favorite_count)) END AS likes
}
RETURN retweets, replies, quotes, likes ORDER BY position
