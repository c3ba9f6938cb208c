// Mean PMI, step 1 of 4. All four are written for hashtags, and serve links with the names exchanged.
//
// N_i is the number of distinct entities that account i used, and T is the sum of all N_i.
// Each account gets one working number, N_i * 2^32 + its position among the sorted ids ($first is the batch's),
// so that step 3 can weigh and order millions of candidates without reading their nodes.
UNWIND range(0, size($ids) - 1) AS offset
MATCH (u:User {id: $ids[offset]})-[:POSTED]->(t)-[:TAGGED]->(entity)
WHERE $always OR $since <= t.created_at < $until
WITH u, offset, collect(DISTINCT entity) AS entities
SET u.pmi_hashtag = size(entities) * 4294967296 + $first + offset
RETURN collect([u.pmi_hashtag, [entity IN entities | elementId(entity)]]) AS accounts
