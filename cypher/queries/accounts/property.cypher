// [id, value] for every account that has the property $key.
MATCH (u:User) WHERE u[$key] IS NOT NULL
RETURN collect([u.id, u[$key]]) AS pairs
