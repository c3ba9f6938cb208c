// Create hashtags. The same query creates links and items, with the names exchanged.
UNWIND $rows AS row
MERGE (n:Hashtag {tag: row.tag}) SET n += row
