// The properties of the accounts in $ids, with times as milliseconds, and how many tweets each has.
UNWIND $ids AS id
MATCH (u:User {id: id})
RETURN collect(u {
  .*, created_at: u.created_at.epochMillis, observed_at: u.observed_at.epochMillis, posts: COUNT { (u)-[:POSTED]->() }
}) AS users
