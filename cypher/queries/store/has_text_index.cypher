// A row if the full-text index is ready.
SHOW FULLTEXT INDEXES YIELD name, state WHERE name = 'flocklens_text' AND state = 'ONLINE'
