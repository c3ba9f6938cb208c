// The screen name of each account in $ids that has one.
UNWIND $ids AS id
MATCH (u:User {id: id}) WHERE u.screen_name IS NOT NULL
RETURN collect([id, u.screen_name]) AS pairs
