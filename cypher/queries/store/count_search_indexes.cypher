// How many of the two indexes for searches are ready.
SHOW INDEXES YIELD name, state WHERE name IN ['flocklens_text', 'flocklens_time'] AND state = 'ONLINE'
RETURN count(*) AS ready
