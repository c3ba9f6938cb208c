// How many accounts have each value of the property $key. One with the property $undecided has the value 'undecided'.
MATCH (u:User)
WITH CASE WHEN u[$undecided] THEN 'undecided' ELSE u[$key] END AS value WHERE value IS NOT NULL
RETURN value, count(*) AS accounts ORDER BY value
