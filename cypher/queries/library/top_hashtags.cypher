// The hashtags that most accounts used.
// $limit = 20
MATCH (h:Hashtag)<-[:TAGGED]-(t:Tweet)<-[:POSTED]-(u:User) WHERE t.collected
RETURN h.tag AS hashtag, count(DISTINCT u) AS accounts, count(t) AS tweets
ORDER BY accounts DESC, hashtag LIMIT $limit
