// Untie posts from their topic or story. $parts are as in connect.cypher.
UNWIND $parts AS part
UNWIND part[1] AS id
MATCH (:Tweet {id: id})-[r:PART_OF]->(n) WHERE elementId(n) = part[0]
DELETE r
