// For each value of the property $group, how many accounts have each value of the property $key.
MATCH (u:User) WHERE u[$group] IS NOT NULL AND u[$key] IS NOT NULL
RETURN u[$group] AS group, u[$key] AS value, count(*) AS accounts ORDER BY group, value
