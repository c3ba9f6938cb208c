// Delete every node of the kinds that Flocklens makes.
MATCH (n:User|Tweet|Hashtag|Url|Item|Found)
CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 2000 ROWS
