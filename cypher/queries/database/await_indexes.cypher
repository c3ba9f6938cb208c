// Indexes are filled in the background. Wait for them, for an hour at most.
CALL db.awaitIndexes(3600)
