// Some properties of the accounts in $ids, in the order of $keys.
UNWIND $ids AS id
MATCH (u:User {id: id})
RETURN collect([key IN $keys | u[key]]) AS rows
