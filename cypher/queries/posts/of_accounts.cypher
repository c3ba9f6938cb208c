// What the accounts in $ids posted. A retweet has its original's text, where that is known. `flags` adds up
// 1: it was collected, 2: a file holds it, 4: it is an advert.
// Results come as a few long lists, which the driver reads many times faster than a row a tweet.
UNWIND range(0, size($ids) - 1) AS offset
MATCH (:User {id: $ids[offset]})-[:POSTED]->(t)
OPTIONAL MATCH (t)-[r:RETWEETS|REPLIES_TO|QUOTES]->(target)
WITH offset, t, t.text AS text, max([coalesce(type(r), 'POSTED'), coalesce(target.id, '')]) AS reference,
     max(CASE type(r) WHEN 'RETWEETS' THEN target.text END) AS original
RETURN collect(offset) AS offset, collect(t.id) AS id, collect(coalesce(t.created_at.epochMillis, -1)) AS time,
       collect(reference[0]) AS kind, collect(reference[1]) AS target, collect(coalesce(original, text, '')) AS text,
       collect(CASE WHEN t.collected THEN 3 WHEN text IS NOT NULL THEN 2 ELSE 0 END
               + CASE WHEN t.promoted THEN 4 ELSE 0 END) AS flags
