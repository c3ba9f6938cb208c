// The pairs that were loaded from lists, for a relation without a direction. Each pair has its greatest weight.
MATCH (source:User)-[tie:TIED_TO {relation: 'NAME'}]-(target:User)
WHERE source.id < target.id AND tie.weight > 0
RETURN source, target, max(tie.weight) AS weight
