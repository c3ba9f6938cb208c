// For each value of the property $group, how many accounts have each value of the property $key.
// An account with the property $group_undecided or $undecided has the value 'undecided' there.
MATCH (u:User)
WITH CASE WHEN u[$group_undecided] THEN 'undecided' ELSE u[$group] END AS group,
     CASE WHEN u[$undecided] THEN 'undecided' ELSE u[$key] END AS value
WHERE group IS NOT NULL AND value IS NOT NULL
RETURN group, value, count(*) AS accounts ORDER BY group, value
