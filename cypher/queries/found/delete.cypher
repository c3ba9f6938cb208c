// Delete the topics or stories, except those whose ids are in $kept.
MATCH (n:Topic:Found) WHERE NOT coalesce(n.id IN $kept, false)
DETACH DELETE n
