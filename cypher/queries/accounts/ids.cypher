// Every account's id.
MATCH (u:User)
RETURN collect(u.id) AS ids
