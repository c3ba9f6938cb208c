// The accounts that have features of their own, or still have one of the properties $keys from earlier ones.
MATCH (u:User) WHERE u.has_features OR any(key IN $keys WHERE u[key] IS NOT NULL)
RETURN collect(u.id) AS ids
