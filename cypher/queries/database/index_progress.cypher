// How many of the indexes in $names are ready, and the sum of how far each is filled.
SHOW INDEXES YIELD name, state, populationPercent WHERE name IN $names
RETURN count(CASE state WHEN 'ONLINE' THEN 1 END) AS ready, sum(populationPercent) AS percent
