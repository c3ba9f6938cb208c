// Delete one projected relation.
MATCH (:User)-[r:MENTIONED]->(:User)
CALL (r) { DELETE r } IN TRANSACTIONS OF 20000 ROWS
