// For each kind, the $limit pairs in a ring that chance explains least.
MATCH (a:User {ring: $ring})-[r:COORDINATED]->(b:User)
WITH a, r, b ORDER BY r.p_value, a.id, b.id
WITH r.kind AS kind, collect([a, r, b])[..$limit] AS best
UNWIND best AS pair
WITH kind, pair[0] AS a, pair[1] AS r, pair[2] AS b
RETURN a.id AS a, a.screen_name AS a_name, b.id AS b, b.screen_name AS b_name, kind, r.observed AS observed,
       r.expected AS expected, r.crowd AS crowd
