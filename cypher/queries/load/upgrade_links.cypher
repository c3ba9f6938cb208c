// Delete every link, since today's rules give some of them other ids.
MATCH (link:Url)
CALL (link) { DETACH DELETE link } IN TRANSACTIONS OF 5000 ROWS
