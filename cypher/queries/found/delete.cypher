// Delete the topics or stories.
MATCH (n:Topic:Found)
DETACH DELETE n
