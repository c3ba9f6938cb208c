// Store the pairs that act together beyond chance, from the smaller id to the larger.
UNWIND $rows AS row
MATCH (a:User {id: row.a})
MATCH (b:User {id: row.b})
CREATE (a)-[r:COORDINATED]->(b)
SET r = row {.kind, .window, .observed, .expected, .shared, .p_value, .crowd}
