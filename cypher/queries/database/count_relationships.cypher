// How many relationships there are of one type. Neo4j keeps this count, so nothing is scanned.
MATCH ()-[r:FOLLOWS]->() RETURN count(r) AS count
