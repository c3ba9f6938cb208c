// An account's profile, with its labels, predictions, cluster and ring.
// $account
MATCH (u:User {id: $account})
UNWIND keys(u) AS property
RETURN property, u[property] AS value ORDER BY property
