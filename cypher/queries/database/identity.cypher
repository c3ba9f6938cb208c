// The id that this database was given when it was made.
CALL db.info() YIELD id RETURN id
