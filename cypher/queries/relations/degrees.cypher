// How many ties of one type start at an account, and how many end at it.
MATCH (u:User {id: $account})
RETURN COUNT { (u)-[:MENTIONED]->() } AS outgoing, COUNT { (u)<-[:MENTIONED]-() } AS incoming
