// The edges that were loaded from lists.
MATCH (source:User)-[tie:TIED_TO {relation: 'NAME'}]->(target:User)
RETURN source, target, tie.weight AS weight
