// Everything that is stored on an account, and counts of its tweets: those that were collected, those that are known
// only because others cite them, and those that its timeline lists.
MATCH (u:User {id: $account})
OPTIONAL MATCH (u)-[:POSTED]->(t)
WITH u, count(t) AS known, count(CASE WHEN t.collected THEN 1 END) AS tweets,
     count(CASE WHEN t.collected OR t.text IS NOT NULL THEN 1 END) AS listed
RETURN u {.*, tweets, cited: known - tweets, listed} AS account
