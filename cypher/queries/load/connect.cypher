// Add the relationships of one type that are not there yet. $rows are [source, target].
// The project's lock keeps other writers out, so this needs none of the locks that MERGE would take.
UNWIND $rows AS row
MATCH (a:Tweet {id: row[0]})
MATCH (b:Hashtag {tag: row[1]})
WHERE NOT (a)-[:TAGGED]->(b)
CREATE (a)-[:TAGGED]->(b)
