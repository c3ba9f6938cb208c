// Who first shared a link, or a page below it, as far as the collection shows.
// $link
// $limit = 20
// Flocklens looks up $links from the link, as on the Posts page.
MATCH (l:Url)<-[:LINKS_TO]-(t)<-[:POSTED]-(u:User) WHERE l.id IN $links AND t.created_at IS NOT NULL
WITH l, u, t ORDER BY t.created_at, t.id, l.url
WITH u, head(collect(t)) AS first, head(collect(l.url)) AS link
// Accounts with the same time are in no order: `tied` counts them. `known_to` is the finest unit that the times show.
WITH first.created_at AS time, collect({u: u, first: first, link: link}) AS rows
WITH collect({time: time, rows: rows}) AS moments,
     min(head([unit IN [86400, 3600, 60, 1] WHERE time.epochSeconds % unit = 0])) AS unit
UNWIND moments AS moment
UNWIND moment.rows AS row
RETURN moment.time AS time, row.u.id AS id, row.u.screen_name AS screen_name, row.first.id AS tweet,
       row.link AS link, size(moment.rows) AS tied,
       CASE unit WHEN 86400 THEN 'day' WHEN 3600 THEN 'hour' WHEN 60 THEN 'minute' ELSE 'second' END AS known_to
ORDER BY time, id LIMIT $limit
