// What is loaded. A stub is a tweet that another refers to, but that no file holds.
CALL () {
  MATCH (u:User)
  RETURN count(u) AS users, count(CASE WHEN u.has_profile THEN 1 END) AS profiles
}
CALL () {
  MATCH (t:Tweet)
  WITH t.text IS NOT NULL OR t.collected AS known,
       t.collected AS collected, CASE WHEN t.collected THEN t.created_at END AS time
  RETURN count(CASE WHEN known THEN 1 END) AS tweets, count(CASE WHEN collected THEN 1 END) AS collected_tweets,
         count(CASE WHEN NOT known THEN 1 END) AS stub_tweets, min(time) AS first, max(time) AS last
}
RETURN users, profiles, tweets, collected_tweets, stub_tweets, COUNT { (:Hashtag) } AS hashtags,
       COUNT { (:Url) } AS urls, toString(first) AS first_tweet, toString(last) AS last_tweet
