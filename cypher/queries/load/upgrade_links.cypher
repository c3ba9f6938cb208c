// Delete every link, since format 2 gives each another id.
MATCH (link:Url)
CALL (link) { DETACH DELETE link } IN TRANSACTIONS OF 5000 ROWS
