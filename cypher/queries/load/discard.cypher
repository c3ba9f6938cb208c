// Delete every node of the kinds that Flocklens makes.
MATCH (n:User|Tweet|Hashtag|Url|Item)
CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 2000 ROWS
