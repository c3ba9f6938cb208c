// Mean PMI, step 4 of 4: store the chosen pairs, which come as four lists.
UNWIND range(0, size($a) - 1) AS at
MATCH (a) WHERE elementId(a) = $a[at]
MATCH (b) WHERE elementId(b) = $b[at]
CREATE (a)-[:CO_HASHTAG {shared: $shared[at], weight: $weight[at]}]->(b)
