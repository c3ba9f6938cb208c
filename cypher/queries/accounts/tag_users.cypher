// Who used the hashtag $key most.
MATCH (:Hashtag {tag: $key})<-[:TAGGED]-(t)<-[:POSTED]-(u)
WHERE t.collected AND ($always OR $since <= t.created_at < $until)
RETURN u.id AS id, count(*) AS tweets ORDER BY tweets DESC, id LIMIT $limit
