// How many accounts have each value of the property $key.
MATCH (u:User) WHERE u[$key] IS NOT NULL
RETURN u[$key] AS value, count(*) AS accounts ORDER BY value
