// Replace the edges that lists give. $rows are [source, target, relation, weight], and a null weight only removes.
UNWIND $rows AS row
MATCH (a:User {id: row[0]})
MATCH (b:User {id: row[1]})
CALL (a, b, row) { MATCH (a)-[old:TIED_TO {relation: row[2]}]->(b) DELETE old }
WITH a, b, row WHERE row[3] IS NOT NULL
CREATE (a)-[:TIED_TO {relation: row[2], weight: row[3]}]->(b)
