// Of the given nodes, remove the ones that nothing loaded refers to any more.
UNWIND $rows AS row
MATCH (n:Hashtag {tag: row[0]})
WHERE NOT (n)-[:FOLLOWS|POSTED|MENTIONS|REPLIES_TO|QUOTES|RETWEETS|TAGGED|LINKS_TO|SHARES|TIED_TO]-()
DETACH DELETE n
