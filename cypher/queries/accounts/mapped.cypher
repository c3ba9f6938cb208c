// The accounts that have a place on the map, and those of them that have the property $key.
MATCH (u:User) WHERE u.map_x IS NOT NULL
RETURN collect(u.id) AS ids, collect(CASE WHEN u[$key] IS NOT NULL THEN u.id END) AS marked
