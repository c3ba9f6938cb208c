// Who used a hashtag first, as far as the collection shows.
// $hashtag
// $limit = 20
MATCH (h:Hashtag {tag: $hashtag})
MATCH (h)<-[:TAGGED]-(t)<-[:POSTED]-(u:User) WHERE t.created_at IS NOT NULL
WITH u, t ORDER BY t.created_at, t.id
WITH u, head(collect(t)) AS first
// Accounts with the same time are in no order: `tied` counts them. `known_to` is the finest unit that the times show.
WITH first.created_at AS time, collect({u: u, first: first}) AS rows
WITH collect({time: time, rows: rows}) AS moments,
     min(head([unit IN [86400, 3600, 60, 1] WHERE time.epochSeconds % unit = 0])) AS unit
UNWIND moments AS moment
UNWIND moment.rows AS row
RETURN moment.time AS time, row.u.id AS id, row.u.screen_name AS screen_name, row.first.id AS tweet,
       row.first.text AS text, size(moment.rows) AS tied,
       CASE unit WHEN 86400 THEN 'day' WHEN 3600 THEN 'hour' WHEN 60 THEN 'minute' ELSE 'second' END AS known_to
ORDER BY time, id LIMIT $limit
