// The id and the node of every account that posted.
MATCH (u:User) WHERE EXISTS { (u)-[:POSTED]->() }
RETURN collect([u.id, elementId(u)]) AS authors
