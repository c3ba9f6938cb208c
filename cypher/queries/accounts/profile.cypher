// Everything that is stored on an account, and how many tweets of its the graph knows of.
MATCH (u:User {id: $account})
RETURN u {.*, tweets: COUNT { (u)-[:POSTED]->() }} AS account
