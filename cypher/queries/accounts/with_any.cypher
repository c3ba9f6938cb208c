// The accounts that have any of the properties $keys.
MATCH (u:User) WHERE any(key IN $keys WHERE u[key] IS NOT NULL)
RETURN collect(u.id) AS ids
