// $rows are [id, properties]. A null removes its property.
UNWIND $rows AS row
MATCH (u:User {id: row[0]})
SET u += row[1]
