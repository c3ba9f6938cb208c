// The first ten of $entities, which are [key, accounts], by how many accounts used them.
UNWIND $entities AS row
MATCH (entity:Hashtag {tag: row[0]})
WITH coalesce(entity.url, entity.tag) AS name, row[1] AS accounts ORDER BY accounts DESC, name LIMIT 10
RETURN collect(name) AS names
