// Write $rows, which are [source, target, weight].
UNWIND $rows AS row
MATCH (a:User {id: row[0]})
MATCH (b:User {id: row[1]})
CREATE (a)-[:MENTIONED {weight: row[2]}]->(b)
