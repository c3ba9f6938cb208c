// Rename or hide a topic.
MATCH (n:Topic:Found {id: $properties.id})
SET n += $properties
