// Every pair that acts together beyond chance.
MATCH (a:User)-[r:COORDINATED]->(b:User)
RETURN a.id AS a, b.id AS b, r.kind AS kind, r.observed AS observed, r.expected AS expected, r.shared AS shared,
       r.p_value AS p_value, a.ring AS ring, r.window AS window, r.crowd AS crowd
ORDER BY ring, p_value, a, b, kind
