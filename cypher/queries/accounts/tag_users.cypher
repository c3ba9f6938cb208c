// Who used the hashtag $key most.
MATCH (:Hashtag {tag: $key})<-[:TAGGED]-(t)<-[:POSTED]-(u) WHERE t.collected
RETURN u.id AS id, count(*) AS tweets ORDER BY tweets DESC, id LIMIT $limit
