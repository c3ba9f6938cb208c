// The days on which most accounts were created, against the mean of the two weeks on either side.
// $limit = 20
MATCH (u:User) WHERE u.created_at IS NOT NULL
WITH date(u.created_at) AS day, count(*) AS accounts
UNWIND range(-14, 14) AS shift
WITH day + duration({days: shift}) AS day, sum(CASE shift WHEN 0 THEN accounts ELSE 0 END) AS accounts, sum(accounts) AS around
WHERE accounts > 0
WITH day, accounts, (around - accounts) / 28.0 AS usual
RETURN day, accounts, round(usual, 2) AS usual ORDER BY (accounts - usual) / sqrt(usual + 1) DESC, day LIMIT $limit
