// The pairs in a ring, with how often they acted together and how often chance would give.
// $ring = 1
MATCH (a:User {ring: $ring})-[r:COORDINATED]->(b:User)
RETURN a.id AS a, a.screen_name AS a_name, b.id AS b, b.screen_name AS b_name, r.kind AS kind,
       r.observed AS observed, r.expected AS expected, r.p_value AS p_value, r.window AS window
ORDER BY p_value, a, b, kind
