// Make a node for each topic or story. The label Found tells ours from any that the user made.
UNWIND $nodes AS properties
CREATE (n:Topic:Found)
SET n = properties
RETURN collect(elementId(n)) AS made
