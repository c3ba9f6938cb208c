// The first rows of a definition, by which its columns are checked.
CALL () {
DEFINITION
}
WITH * WHERE FIRST IS NOT NULL AND SECOND IS NOT NULL
RETURN * LIMIT 100
