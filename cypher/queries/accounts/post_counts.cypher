// How many tweets each account in $ids has.
UNWIND $ids AS id
MATCH (u:User {id: id})
RETURN collect(COUNT { (u)-[:POSTED]->() }) AS counts
